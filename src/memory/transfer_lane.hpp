#pragma once

#include "discover/device_facts.hpp"
#include "memory/copy_shape.hpp"
#include "memory/event_wait.hpp"
#include "memory/pinned_memory.hpp"

#include <array>
#include <mutex>
#include <optional>
#include <vector>

namespace yoke::detail {

enum class transfer_route {
    direct, ///< the driver is handed the user's pointer
    staged  ///< through pinned blocks, which is several times faster for pageable memory
};

/// A queue that several lanes fill. They take turns: once two threads have been in calls on one queue at the
/// same time, NVIDIA's driver takes half as long again for every launch of that context.
struct shared_queue {
    explicit shared_queue(const ocl::queue& filled) : queue(filled) {}

    const ocl::queue& queue;
    std::mutex turn;
};

/// An in-order queue with its own pinned staging blocks, for one thread at a time. Several lanes at work on
/// one device overlap their copies, transfers and kernels.
///
/// Commands throw `ocl::error` if the driver refuses them. Host memory is in use until `finish` or `drain`
/// returns.
///
/// A staged download of three blocks' worth goes like this. The first two reads are queued, into blocks A and
/// B. The third needs A, so the lane waits for the first read and copies A out while the second travels, and
/// then queues the third. `drain` does the same for B and A. After a failed command nothing more is copied
/// out.
class transfer_lane {
public:
    transfer_lane(ocl::queue queue, const device_facts& device);

    /// Neither writes a byte in the gaps of the shape. In staging blocks the host packs or picks its rows.
    void upload(const ocl::buffer& to, std::size_t offset, const std::byte* from, const copy_shape& shape,
                transfer_route route);
    void download(const ocl::buffer& from, std::size_t offset, std::byte* to, const copy_shape& shape,
                  transfer_route route);

    /// Until the lane is next drained, its uploads go to `shared`, which is of the same context.
    void divert_to(shared_queue& shared) { diversion_ = &shared; }

    /// Has the lane watch a command that the caller put on `queue()`.
    void watch(ocl::event command) { open_.push_back({std::move(command)}); }
    const ocl::queue& queue() const { return diversion_ != nullptr ? diversion_->queue : queue_; }
    cl_command_queue_properties queue_properties() const { return queue_properties_; }

    /// The event of the last command; null if all have been waited for.
    ocl::event newest() const { return open_.empty() ? ocl::event() : open_.back().event; }

    /// `transfer_tuning::staging_block` pinned bytes that no command of the lane is using.
    std::byte* free_staging_block();

    /// Sends the commands so far to the device. Another queue may wait for them only after this.
    void flush() noexcept;

    /// How the lane waits until it is next drained.
    void set_urgency(urgency need) { need_ = need; }

    /// Waits for all commands and completes downloads. Returns the first negative status among them, else 0.
    cl_int drain() noexcept;

    /// Drains, and throws `launch_error` or `out_of_memory` if a command failed.
    void finish();

private:
    struct open_command {
        ocl::event event;
        const std::byte* staging = nullptr; ///< the block that it is the last to use, if any
        std::byte* destination = nullptr;   ///< where a staged download goes from there
        copy_shape unpacking = {};
    };

    void write(const ocl::buffer& to, std::size_t offset, const std::byte* from, const copy_shape& shape);
    void read(const ocl::buffer& from, std::size_t offset, std::byte* to, const copy_shape& shape);
    std::unique_lock<std::mutex> take_turn() const;
    std::byte* staging_if_possible();
    void settle(std::size_t commands) noexcept;

    ocl::queue queue_;
    shared_queue* diversion_ = nullptr;
    cl_command_queue_properties queue_properties_;
    const device_facts& device_;
    std::array<std::optional<pinned_block>, 2> staging_;
    std::size_t next_staging_ = 0;
    std::vector<open_command> open_;
    cl_int first_failure_ = CL_COMPLETE;
    urgency need_ = urgency::eager;
};

} // namespace yoke::detail
