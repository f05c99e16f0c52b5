#pragma once

#include "launch/kernel_call.hpp"

namespace yoke::detail {

/// Layers that one worker is to run.
struct worker_share {
    std::size_t member = 0; ///< the worker's place in the team
    index_range layers;
    const kernel_call* call = nullptr;
};

/// Puts a launch's kernels on the workers' streams, with the copies that its arrays need around them. The
/// arrays are locked against other launches while this lives.
class stream_launch {
public:
    /// `parameters` are those of any build.
    stream_launch(const launch_job& job, const launch_shape& shape, launch_mode mode,
                  std::span<const parameter> parameters);

    /// Queues the shares of a launch that has no host data, each as one or several kernels. After
    /// `work_refused`, what is not in `launched()` may be queued again, on other workers.
    void queue(std::span<const worker_share> shares);

    /// Queues a chunk as one kernel. `buffers` has an entry for each argument, which counts for host data.
    void queue_in_one_piece(const worker_share& chunk, std::span<const bound_buffer> buffers);

    struct launched_layers {
        std::size_t member = 0;
        index_range layers;
        ticket end;
    };
    const std::vector<launched_layers>& launched() const { return launched_; }

private:
    std::vector<storage*> list_accesses(std::span<const parameter> parameters);
    footprint declared_footprint(std::size_t index, index_range layers) const;
    void execute(std::span<const worker_share> shares, std::span<const launch_share> planned,
                 std::vector<bound_buffer> buffers);
    ticket launch(const worker_share& share, index_range layers, std::span<const bound_buffer> buffers,
                  std::span<const ticket> inputs);

    const launch_job& job_;
    const launch_shape& shape_;
    launch_mode mode_;
    std::vector<buffer_access> accesses_;
    std::vector<std::size_t> argument_of_access_;
    executor executor_;
    std::vector<launched_layers> launched_;
};

} // namespace yoke::detail
