#pragma once

#include "memory/transfer_lane.hpp"

#include <map>
#include <memory>
#include <mutex>

namespace yoke::detail {

/// The ways between host memory and one device: zero copy, and lanes for transfers. For any thread.
class host_link {
public:
    host_link(const ocl::context& context, const ocl::device& device, const device_facts& facts);

    /// Whether a buffer made over host memory, at the device's alignment, is that very memory.
    /// YOKE_ZERO_COPY=off makes every device behave as one with memory of its own.
    bool shares_host_memory() const { return shares_host_memory_; }

    transfer_route route_for(const void* host, std::size_t bytes) const;

    /// The threads worth using for staged transfers.
    static std::size_t staging_lanes();

    /// The compute units that a lane's kernels run on if it is to leave `spare_cores` free.
    static std::size_t units_in_use(const device_facts& device, std::size_t spare_cores);

    /// Drains the lane and hands it back.
    struct lane_return {
        host_link* link;
        std::size_t spare_cores;
        void operator()(transfer_lane* lane) const noexcept;
    };
    using lane_lease = std::unique_ptr<transfer_lane, lane_return>;

    /// A lane for the caller alone. On the host's CPU its kernels leave `spare_cores` free, if the driver
    /// can.
    lane_lease lease_lane(std::size_t spare_cores = 0);

    /// Lets go of the lanes that nobody has leased, with their pinned memory.
    void trim();

    /// Copies and waits, on several threads if that is faster. No other command may be using the buffer's
    /// range. Throws `launch_error` or `out_of_memory`.
    void upload(const ocl::buffer& to, std::size_t offset, const void* from, std::size_t bytes);
    void download(const ocl::buffer& from, std::size_t offset, void* to, std::size_t bytes);

private:
    struct lane_group {
        ocl::device device;
        std::vector<std::unique_ptr<transfer_lane>> idle;
    };

    bool probe_zero_copy() const;
    ocl::device device_sparing(std::size_t cores) const;
    template <class Move>
    void move_in_stripes(std::size_t bytes, transfer_route route, const Move& move);

    const ocl::context& context_;
    const ocl::device& device_;
    const device_facts& facts_;
    bool shares_host_memory_;
    std::mutex mutex_;
    std::map<std::size_t, lane_group> lanes_by_spare_cores_;
};

} // namespace yoke::detail
