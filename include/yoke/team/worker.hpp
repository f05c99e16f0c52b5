#pragma once

#include "yoke/base/export.hpp"
#include "yoke/discover/device_kind.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace yoke {
namespace detail {
class worker_state;
} // namespace detail

// These are defined by <yoke/ocl.hpp>.
class device_allocator;
namespace ocl {
class context;
class device;
class device_filter;
class platform;
class queue;
} // namespace ocl

/// What a worker's device is. Sizes are in bytes.
struct worker_properties {
    std::string name;
    std::string vendor;
    std::string platform;
    std::string driver_version;
    device_kind kind = device_kind::other;
    std::size_t compute_units = 0;
    std::size_t memory_bytes = 0;
    std::size_t max_allocation = 0;
    std::size_t max_work_group = 0;
    bool fp64 = false;
    bool svm = false;
    bool unified_memory = false;
    bool adopted = false; ///< Whether `remove` takes it.
};

/// The bytes in a worker's memory pool.
struct memory_usage {
    std::size_t in_use = 0; ///< By arrays and running work.
    std::size_t idle = 0;   ///< Kept for reuse.
    std::size_t limit = 0;
};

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

    worker_properties properties() const;
    memory_usage memory() const;

    /// Hands the pool's idle memory back to the driver.
    void trim() const;

    /// Caps the pool, used and idle together; at first it may take the device's whole memory. What is in use
    /// stays, but an allocation past the cap throws `out_of_memory`.
    void limit_memory(std::size_t bytes) const;

    /// From now on, takes device memory from `allocator` and keeps none idle. Null brings the pool back. Each
    /// block returns to where it came from.
    void use_allocator(std::shared_ptr<device_allocator> allocator) const;

    /// The worker's OpenCL objects. Commands put on the queue are ordered with yoke's own.
    ocl::device device() const;
    ocl::context context() const;
    ocl::queue queue() const;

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
