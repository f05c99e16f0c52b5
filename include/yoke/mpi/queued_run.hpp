#pragma once

#include "yoke/base/export.hpp"
#include "yoke/mpi/run_report.hpp"

#include <memory>

namespace yoke {
namespace detail {
struct cluster_receipt;
} // namespace detail

namespace mpi {

/// A launch that `mpi::enqueue` has put on the ranks' queues. The launch goes on whether or not this is kept.
/// It holds no device memory, and is cheap to copy.
class YOKE_API queued_run {
public:
    /// No launch: there is nothing to wait for.
    queued_run() = default;
    explicit queued_run(std::shared_ptr<detail::cluster_receipt> receipt) : receipt_(std::move(receipt)) {}

    /// Collective. Returns when the launch has ended on all ranks. If it failed on one, or work before it
    /// did, this throws on all.
    void wait() const;

    /// Which rank got how much, and what it received. It waits for no kernel, and its seconds are 0. It is
    /// collective, unless it or `wait` has returned before.
    run_report report() const;

private:
    std::shared_ptr<detail::cluster_receipt> receipt_;
};

} // namespace mpi
} // namespace yoke
