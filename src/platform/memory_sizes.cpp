#include "platform/memory_sizes.hpp"

#include "base/log.hpp"
#include "base/settings.hpp"
#include "os/platform/system.hpp"
#include "platform/objects.hpp"

namespace yoke::detail::icd {

memory_sizes::memory_sizes(const device_facts& lead)
    : all_memory_(lead.global_memory), largest_told_(lead.max_allocation),
      holds_to_its_word_(lead.nvidia_compute_capability == 0), largest_taken_(largest_told_) {
    if (switched_off("YOKE_LARGE_BUFFERS")) return;
    const std::size_t on_host = physical_memory();
    largest_taken_ = std::max(largest_told_, on_host / 2);
    if (!environment("YOKE_LARGE_BUFFERS")) return;
    all_memory_ = std::max(all_memory_, on_host / 4 * 3);
    largest_told_ = largest_taken_;
}

std::size_t memory_sizes::tell_largest_buffer() const {
    if (holds_to_its_word_) largest_taken_ = largest_told_;
    return largest_told_;
}

void memory_sizes::require_room_for(std::size_t bytes) const {
    const std::size_t most = largest_taken_;
    if (bytes > most)
        log(log_topic::schedule,
            "a buffer of {} bytes is over the limit of {}; with YOKE_LARGE_BUFFERS=on one may take half of "
            "the "
            "host's memory",
            bytes, most);
    require(bytes > 0 && bytes <= most, CL_INVALID_BUFFER_SIZE);
}

} // namespace yoke::detail::icd
