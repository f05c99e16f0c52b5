#pragma once

#include "yoke/base/export.hpp"
#include "yoke/launch/run_report.hpp"

#include <memory>

namespace yoke {
namespace detail {
struct launch_receipt;
} // namespace detail

/// A launch that `enqueue` has put on its workers' queues. The launch goes on whether or not this is kept. It
/// holds no device memory and keeps no worker in use. Cheap to copy, and any thread may use it.
class YOKE_API queued_run {
public:
    /// No launch: there is nothing to wait for.
    queued_run() = default;
    explicit queued_run(std::shared_ptr<const detail::launch_receipt> receipt)
        : receipt_(std::move(receipt)) {}

    /// Returns when the launch has ended. Throws `launch_error` if it failed, or if work before it did, and
    /// `worker_removed` if one of its workers has been removed since.
    void wait() const;

    /// Who got how much, and why. It does not wait, and a queued launch is not timed: its seconds are 0.
    run_report report() const;

private:
    std::shared_ptr<const detail::launch_receipt> receipt_;
};

} // namespace yoke
