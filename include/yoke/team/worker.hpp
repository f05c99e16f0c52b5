#pragma once

#include "yoke/base/export.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace yoke {
namespace detail {
class worker_state;
} // namespace detail

/// A device that is ready for work, with its context, queues, memory pool and built programs. This is a
/// handle: copies name the same worker, and any thread may use them.
class YOKE_API worker {
public:
    explicit worker(std::shared_ptr<detail::worker_state> state) noexcept : state_(std::move(state)) {}
    // No move operations: a handle is never left empty.
    worker(const worker&) = default;
    worker& operator=(const worker&) = default;

    /// A number that no other worker of this process has had or will have.
    std::uint64_t id() const noexcept;

    /// The device's name.
    const std::string& name() const noexcept;

    /// Returns when all work queued on this worker is done. Throws `launch_error` if some of it failed.
    void wait() const;

    const std::shared_ptr<detail::worker_state>& state() const noexcept { return state_; }

    friend bool operator==(const worker&, const worker&) = default;

private:
    std::shared_ptr<detail::worker_state> state_;
};

/// Every worker of the process, by id: those of `team::all()`, any that a selector has added, and adopted
/// ones.
YOKE_API std::vector<worker> workers();

/// Gives back an adopted worker: waits for its queued work, then releases every OpenCL object that it holds.
/// Afterwards its handles throw `worker_removed`.
///
/// Changes nothing if it throws: `worker_in_use` while an array, running work or a `scoped_team` on any
/// thread uses the worker; `worker_removed` if it is no longer registered; `argument_error` if it was not
/// adopted.
YOKE_API void remove(const worker& adopted);

} // namespace yoke
