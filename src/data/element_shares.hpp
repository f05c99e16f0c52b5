#pragma once

#include "base/index_range.hpp"
#include "discover/speed.hpp"

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace yoke::detail {

/// The elements that need a home.
struct layout_request {
    std::size_t size = 0;
    std::size_t element_size = 1; ///< 0 for elements that are computed but not stored.
    bool needs_fp64 = false;
};

/// The bytes that are free on a member of the team, or nothing if it can hold no array. Asking waits for its
/// start and its self-test, so only members that are about to get elements are asked.
using room_of_member = std::function<std::optional<std::size_t>(std::size_t member)>;

/// How many elements each of `devices` should hold. Nothing if none of them can take part.
///
/// `weights`, unless empty, fix the proportions. Otherwise the fastest device by `speeds_of` holds
/// everything, sharing large arrays with comparable cards that have memory of their own; devices on the
/// host's memory bus would only compete for it. What does not fit there spills to the next fastest. What fits
/// nowhere is left with the fastest, for its pool to refuse.
std::optional<std::vector<std::size_t>>
place_elements(const layout_request& request, std::span<const device_facts* const> devices,
               std::span<const double> weights, const room_of_member& room, const speed_meter& measure);

/// The most elements in one part: a power of two, so that the cuts of arrays of different types coincide, and
/// few enough for kernels to count them in 32 bits.
std::size_t most_part_elements(const device_facts& device, std::size_t element_size);

} // namespace yoke::detail
