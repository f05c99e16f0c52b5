#pragma once

#include "data/executor.hpp"
#include "launch/placement.hpp"

namespace yoke::detail {

/// Sets argument `index` and its hidden offset, unless they are set so already. `value` counts only for a
/// value, and `data` only for a buffer.
void set_argument(loaded_kernel& function, unsigned index, const argument_request& use,
                  std::string_view value, bound_buffer data);

/// For a catch block: throws the exception at hand as the refusal of work.
[[noreturn]] void refuse_work(const device_facts& device);

/// A launch's kernel on one worker, with the arguments checked.
class kernel_call {
public:
    /// Throws `argument_error` if the worker cannot run this launch.
    kernel_call(const launch_job& job, const launch_shape& shape, launch_mode mode, worker_state& worker,
                loaded_kernel& function);

    worker_state& worker() const { return worker_; }
    loaded_kernel& function() const { return function_; }
    const argument_placements& placements() const { return placements_; }

    /// The bytes of an argument's data that `layers` may touch.
    index_range bytes_for(std::size_t index, index_range layers) const;

    /// How to enqueue `layers`, which one call to the driver can take.
    ocl::nd_range range_of(index_range layers) const;

    /// Sets all arguments. `buffers` has an entry for each, which counts for host data and
    /// arrays. The caller holds the function's mutex until the kernel is enqueued.
    void set_arguments(std::span<const bound_buffer> buffers) const;

    /// After the driver has refused the kernel: throws the clearer reason, if it is the size of the groups.
    void explain_refusal() const;

private:
    const launch_job& job_;
    const launch_shape& shape_;
    launch_mode mode_;
    worker_state& worker_;
    loaded_kernel& function_;
    std::vector<std::string> values_;
    argument_placements placements_;
};

} // namespace yoke::detail
