#include "memory/mapped_host_memory.hpp"

#include "base/log.hpp"
#include "base/settings.hpp"
#include "base/sizes.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

/// Whether a write shows before a map, in a buffer that is aligned so and no better.
bool shows_through(const ocl::context& context, const ocl::device& device, const device_facts& facts,
                   std::size_t start, std::size_t length) {
    std::vector<char> memory(3 * start + length);
    const auto address = reinterpret_cast<std::uintptr_t>(memory.data());
    char* const first = memory.data() + (round_up(address, 2 * start) - address) + start;
    const ocl::buffer over_host(context, length, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, first);
    transfer_lane lane(ocl::queue(context, device), facts);
    lane.watch(lane.queue().fill(over_host, 0, length, 'y'));
    const bool shows = lane.drain() == CL_COMPLETE && first[0] == 'y' && first[length - 1] == 'y';
    mapped_host_memory::show_to_host(over_host, lane); // so that the driver owes this memory nothing
    return lane.drain() == CL_COMPLETE && shows;
}

} // namespace

mapped_host_memory::mapped_host_memory(const ocl::context& context, const ocl::device& device,
                                       const device_facts& facts)
    : context_(context) {
    if (facts.kind != device_kind::integrated_gpu || switched_off("YOKE_ZERO_COPY")) return;
    try {
        // Whole cache lines at the least, so that no line is shared with a chunk of another device.
        const std::size_t line = std::max({std::size_t{64}, facts.alignment,
                                           std::size_t{device.info<CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE>()}});
        const std::size_t page = std::max(line, 4 * kib);
        for (const auto& [start, length] : {std::pair{line, line}, {page, line}, {page, page}}) {
            if (!shows_through(context, device, facts, start, length)) continue;
            start_ = start;
            length_ = length;
            return;
        }
    } catch (const error& refusal) {
        log(log_topic::memory, "'{}' gets copies of host data: {}", facts.name, refusal.what());
    }
}

std::span<std::byte> mapped_host_memory::span_for(std::span<std::byte> bytes, std::span<std::byte> whole,
                                                  host_access access) const {
    if (!is_offered() || bytes.empty()) return {};
    const std::size_t before = reinterpret_cast<std::uintptr_t>(bytes.data()) % start_;
    const std::size_t length = round_up(before + bytes.size(), length_);
    const auto offset = static_cast<std::size_t>(bytes.data() - whole.data());
    if (before > offset || offset - before + length > whole.size()) return {};
    if (access == host_access::write && length != bytes.size()) return {};
    return whole.subspan(offset - before, length);
}

std::shared_ptr<const host_buffer> mapped_host_memory::buffer_over(std::span<std::byte> bytes,
                                                                   std::span<std::byte> whole,
                                                                   host_access access) const try {
    const std::span<std::byte> spanned = span_for(bytes, whole, access);
    return spanned.empty() ? nullptr : lease_host_buffer(context_, spanned, access);
} catch (const ocl::error& refusal) { // as for pages that cannot be pinned
    log(log_topic::memory, "{} of host data are copied: {}", format_bytes(bytes.size()), refusal.what());
    return nullptr;
}

void mapped_host_memory::show_to_host(const ocl::buffer& written, transfer_lane& lane) {
    const ocl::mapping mapped = lane.queue().map(written, CL_MAP_READ, 0, written.size());
    lane.watch(mapped.ready);
    lane.watch(lane.queue().unmap(written, mapped.data));
}

} // namespace yoke::detail
