#pragma once

#include "launch/placement.hpp"

namespace yoke::detail {

/// Thrown for a chunk whose kernel was never accepted. It may be run elsewhere.
struct chunk_refused {
    std::exception_ptr cause;
    bool is_lack_of_memory = false;
};

struct chunk_order {
    index_range layers;
    std::size_t most_layers =
        0; ///< buffers are sized for this many, so that all chunks can reuse the same ones
    std::size_t spare_cores = 0;
    urgency need = urgency::eager;
};

/// One worker's part in one launch: it holds the worker's buffers, and runs chunks, several at once if asked.
class participant {
public:
    /// Throws `argument_error` if the worker cannot run this launch. Nothing is allocated yet.
    participant(const launch_job& job, const launch_shape& shape, launch_mode mode, worker_state& worker,
                loaded_kernel& function);

    enum class timing {
        typical,
        included_setup,    ///< work that each launch does once
        included_first_use ///< work that the process does once, such as the driver's last compiling
    };

    /// Uploads, runs and downloads a chunk, and returns when its results are in host memory. Throws
    /// `chunk_refused`, or else a `yoke::error` if the kernel was accepted. Either way no command is left
    /// running.
    timing run(const chunk_order& order);

    /// After the last chunk: adds this worker's private sums to the host's data.
    void add_private_sums();

    const argument_placements& placements() const { return placements_; }

private:
    /// A buffer, and the byte of its array that it begins with.
    struct window {
        pool_block block;
        std::shared_ptr<const host_buffer> host; ///< set if the buffer is the host's own memory
        ocl::buffer buffer;
        std::size_t base = 0;
    };

    window allocate(std::size_t index, std::size_t bytes);
    std::string way_to_fit(std::size_t index) const;
    window in_place(std::size_t index, index_range bytes) const;
    bool prepare(transfer_lane& lane);
    void fill_whole(transfer_lane& lane, std::size_t index);
    window bring_slice(transfer_lane& lane, std::size_t index, const chunk_order& order);
    bool enqueue_kernel(transfer_lane& lane, index_range& left, const std::vector<window>& slices);
    void take_back_results(transfer_lane& lane, index_range layers, const std::vector<window>& slices);
    index_range bytes_for(std::size_t index, index_range layers) const;

    const launch_job& job_;
    const launch_shape& shape_;
    launch_mode mode_;
    worker_state& worker_;
    loaded_kernel& function_;
    std::vector<std::string> values_;
    argument_placements placements_;

    std::mutex preparing_;
    bool is_prepared_ = false;
    std::vector<window> wholes_; ///< by argument, for those that last for the launch

    /// What the next kernel waits for: the whole arguments' uploads, or the kernel before it if both write
    /// one buffer.
    ocl::event gate_;
    bool chunks_share_an_output_ = false;
    bool has_run_ = false;
};

} // namespace yoke::detail
