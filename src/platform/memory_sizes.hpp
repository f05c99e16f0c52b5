#pragma once

#include "discover/device_facts.hpp"

#include <atomic>

namespace yoke::detail::icd {

/// What the device says of its memory, and which buffers it takes. A kernel that cannot be split needs its
/// buffers whole on the lead, so a program that goes by the reported sizes is told the lead's. A larger
/// buffer is taken from one that has not asked, for which the specification's limit is anybody's guess.
class memory_sizes {
public:
    /// Reads YOKE_LARGE_BUFFERS.
    explicit memory_sizes(const device_facts& lead);

    std::size_t all_memory() const { return all_memory_; }

    /// From now on the program is held to it, unless the lead's own driver would not do that either.
    std::size_t tell_largest_buffer() const;

    /// Throws `refusal` for a size that is not taken.
    void require_room_for(std::size_t bytes) const;

private:
    std::size_t all_memory_;
    std::size_t largest_told_;
    bool holds_to_its_word_;
    mutable std::atomic<std::size_t> largest_taken_;
};

} // namespace yoke::detail::icd
