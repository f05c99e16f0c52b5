#pragma once

#include "launch/kernel_call.hpp"

namespace yoke::detail {

struct chunk_order {
    index_range layers;
    std::size_t most_layers =
        0; ///< buffers are sized for this many, so that all chunks can reuse the same ones
    std::size_t spare_cores = 0;
    urgency need = urgency::eager;
};

/// One worker's part in a launch that the caller waits for: it holds the worker's buffers for host data, and
/// runs chunks, several at once if asked.
class participant {
public:
    /// `member` is the worker's place in the team. Throws `argument_error` if it cannot run this launch.
    /// Nothing is allocated yet.
    participant(const launch_job& job, const launch_shape& shape, launch_mode mode, std::size_t member,
                worker_state& worker, loaded_kernel& function);

    enum class timing {
        typical,
        included_setup,    ///< work that each launch does once
        included_first_use ///< work that the process does once, such as the driver's last compiling
    };

    /// Uploads, runs and downloads a chunk, and returns when its results are in host memory. Throws
    /// `work_refused`, or else a `yoke::error` if the kernel was accepted. Either way no command is left
    /// running that uses host data.
    timing run(const chunk_order& order);

    /// After the last chunk: adds this worker's private sums to the host's data.
    void add_private_sums();

    const argument_placements& placements() const { return call_.placements(); }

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
    bool is_first_use();
    void launch_on_lane(transfer_lane& lane, index_range& left, std::span<const bound_buffer> buffers);
    void run_on_stream(index_range layers, std::span<const bound_buffer> buffers);
    void take_back_results(transfer_lane& lane, index_range layers, const std::vector<window>& slices);

    const launch_job& job_;
    const launch_shape& shape_;
    launch_mode mode_;
    std::size_t member_;
    worker_state& worker_;
    kernel_call call_;

    /// Only a worker's stream uses its parts of arrays, so a launch with any runs its kernels there.
    bool uses_stream_ = false;
    bool has_private_sums_ = false;

    std::mutex preparing_;
    bool is_prepared_ = false;
    std::vector<window> wholes_; ///< by argument, for those that last for the launch

    /// What the next kernel on a lane waits for: the whole arguments' uploads, or with private sums the
    /// kernel before it.
    ocl::event gate_;
    std::atomic<bool> has_run_ = false;
};

} // namespace yoke::detail
