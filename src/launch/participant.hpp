#pragma once

#include "launch/planned_launch.hpp"

namespace yoke::detail {

struct chunk_order {
    index_range layers;
    std::size_t most_layers =
        0; ///< buffers are sized for this many, so that all chunks can reuse the same ones
    std::size_t spare_cores = 0;
    urgency need = urgency::eager;
};

/// One worker's share in a launch that the caller waits for. It runs chunks, several at once if asked, each
/// on a lane and with buffers of its own for the data whose home is the host.
class participant {
public:
    /// `member` is the worker's place in the team. Throws `argument_error` if it cannot run this launch.
    /// Nothing is allocated yet.
    participant(const launch_job& job, const launch_shape& shape, launch_mode mode, std::size_t member,
                worker_state& worker, loaded_kernel& function, planned_launch& on_devices);

    enum class timing {
        typical,
        included_setup,    ///< work that each launch does once
        included_first_use ///< work that the process does once, such as the driver's last compiling
    };

    /// Uploads, runs and downloads a chunk, and returns when its results are in host memory. Throws
    /// `work_refused`, or else a `yoke::error` if the kernel was accepted. Either way no command is left
    /// running that uses host data.
    timing run(const chunk_order& order);

    const argument_placements& placements() const { return call_.placements(); }

private:
    std::shared_ptr<const host_buffer> buffer_in_place(std::size_t index, const footprint& touched) const;
    buffer buffer_for(std::size_t index, index_range layers, std::size_t most_layers,
                      transfer_lane& lane) const;
    backing allocate(std::size_t index, std::size_t bytes, transfer_lane& lane) const;
    bool bring_whole_inputs(const chunk_order& order, transfer_lane& lane);
    executor::host_threads copiers_for(index_range layers) const;
    void show_mapped_results(std::span<const buffer> buffers, transfer_lane& lane) const;
    host_turns::claim contested_bytes(index_range layers) const;
    launch_share share_of(index_range layers) const;
    bool is_first_use();
    void run_on_stream(index_range layers, std::span<bound_buffer> buffers);

    const launch_job& job_;
    const launch_shape& shape_;
    launch_mode mode_;
    std::size_t member_;
    worker_state& worker_;
    kernel_call call_;
    planned_launch& on_devices_;

    std::vector<buffer_access> accesses_; ///< one for each buffer
    std::vector<std::size_t> argument_of_access_;

    std::mutex bringing_;
    bool has_whole_inputs_ = false;
    std::vector<buffer> whole_inputs_; ///< by access; with no allocation for one that each chunk brings
};

} // namespace yoke::detail
