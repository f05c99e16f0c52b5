#pragma once

#include "memory/host_buffer.hpp"
#include "memory/transfer_lane.hpp"

namespace yoke::detail {

/// Zero copy on an integrated GPU. Its driver may keep a copy of any buffer over host memory, and its caches
/// need not be coherent, so results rest only on what OpenCL promises: a new buffer has the host's bytes, and
/// the host has the buffer's after a map. A map may write back all of a buffer, so one that is written holds
/// only bytes that its kernel owns. The probe merely finds the alignment at which this beats a copy.
class mapped_host_memory {
public:
    /// Any other device gets none, and so does one whose driver always copies.
    mapped_host_memory(const ocl::context& context, const ocl::device& device, const device_facts& facts);

    bool is_offered() const { return start_ != 0; }
    std::size_t start_alignment() const { return start_; }
    std::size_t length_multiple() const { return length_; }

    /// What a buffer for `bytes` must span, or nothing if they have to be copied. For reading that may be
    /// more of `whole`, the user's range.
    std::span<std::byte> span_for(std::span<std::byte> bytes, std::span<std::byte> whole,
                                  host_access access) const;

    /// A buffer over that span. Null if there is none, if another overlaps it, or if the driver refuses.
    std::shared_ptr<const host_buffer> buffer_over(std::span<std::byte> bytes, std::span<std::byte> whole,
                                                   host_access access) const;

    /// Queues what puts the results of earlier commands in the host's memory.
    static void show_to_host(const ocl::buffer& written, transfer_lane& lane);

private:
    const ocl::context& context_;
    std::size_t start_ = 0;
    std::size_t length_ = 0;
};

} // namespace yoke::detail
