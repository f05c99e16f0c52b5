#include "yoke/data/host_allocator.hpp"

#include "base/log.hpp"
#include "base/sizes.hpp"
#include "team/worker_state.hpp"
#include "yoke/team/team.hpp"

namespace yoke::detail {
namespace {

constexpr std::align_val_t page_alignment{4 * kib};

/// Smaller allocations would cost more to pin than they could ever save.
constexpr std::size_t least_pinned = 64 * kib;

void* try_to_pin(std::size_t bytes) {
    try {
        for (const worker& member : team::all()) {
            const worker_pin pin(member);
            if (!pin->facts().unified_memory) return allocate_pinned(pin->context(), pin->device(), bytes);
        }
    } catch (const error& refusal) {
        log(log_topic::memory, "{} of host memory stay unpinned: {}", format_bytes(bytes), refusal.what());
    }
    return nullptr;
}

} // namespace

void* allocate_host(std::size_t bytes) {
    void* const pinned = bytes >= least_pinned ? try_to_pin(bytes) : nullptr;
    return pinned != nullptr ? pinned : ::operator new(bytes, page_alignment);
}

void free_host(void* memory) noexcept {
    if (!free_if_pinned(memory)) ::operator delete(memory, page_alignment);
}

} // namespace yoke::detail
