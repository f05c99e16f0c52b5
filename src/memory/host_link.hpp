#pragma once

#include "memory/mapped_host_memory.hpp"

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

namespace yoke::detail {

/// The ways between host memory and one device: zero copy, and lanes for transfers. For any thread.
class host_link {
public:
    host_link(const ocl::context& context, const ocl::device& device, const device_facts& facts);

    /// Whether this is a CPU on which a buffer over host memory is that very memory. YOKE_ZERO_COPY=off makes
    /// every device behave as one with memory of its own.
    bool shares_host_memory() const { return host_alignment_ != 0; }

    /// If so, a buffer that holds these bytes, or null as from `lease_host_buffer`.
    std::shared_ptr<const host_buffer> buffer_over(std::byte* first, std::size_t bytes,
                                                   host_access access) const;

    /// What an integrated GPU has instead.
    const mapped_host_memory& mapped() const { return mapped_; }

    /// Whether buffers of either kind over neighbouring bytes can exist side by side.
    bool has_exact_host_buffers() const { return host_alignment_ == 1 || mapped_.is_offered(); }

    transfer_route route_for(const void* host, std::size_t bytes) const;

    /// The threads worth using for staged transfers.
    static std::size_t staging_lanes();

    /// Counts a transfer whose route is staged, and says how many lanes are worth pinning memory for
    /// by now. With none it should go the direct way.
    std::size_t earn_lanes(const copy_shape& shape);

    /// Whether a transfer would be staged, but it is too early for that. Only then does this count it.
    bool leaves_to_driver(const void* host, const copy_shape& shape);

    /// Comes before a download that is left to the driver.
    static void prepare_target(void* to, const copy_shape& shape);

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

    /// Copies and waits, on several threads if that is faster. No other command may be using a buffer
    /// that is written. Throws `launch_error` or `out_of_memory`.
    void upload(const ocl::buffer& to, std::size_t offset, const void* from, const copy_shape& shape);
    void download(const ocl::buffer& from, std::size_t offset, void* to, const copy_shape& shape);

private:
    struct lane_group {
        ocl::device device;
        std::vector<std::unique_ptr<transfer_lane>> idle;
    };

    class stripes;

    bool works_in_place_at(std::size_t alignment) const;
    ocl::device device_sparing(std::size_t cores) const;

    const ocl::context& context_;
    const ocl::device& device_;
    const device_facts& facts_;
    std::size_t host_alignment_ = 0; ///< at which a buffer over host memory must begin; 0 if none is shared
    mapped_host_memory mapped_;
    std::atomic<std::size_t> moved_ = 0;
    std::mutex mutex_;
    std::map<std::size_t, lane_group> lanes_by_spare_cores_;
};

} // namespace yoke::detail
