#include "algorithm/sort/sort_layout.hpp"

#include "algorithm/device/algorithm_form.hpp"
#include "data/storage_copies.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

namespace yoke::detail {
namespace {

bool is_card(const part_place& place) {
    const device_facts& device = place.worker->facts();
    return device.kind != device_kind::cpu && !device.unified_memory;
}

std::optional<part_place> place_to_gather(const array_layout& layout, std::span<const std::size_t> sizes) {
    const std::size_t count = layout.back().range.end;
    const part_place& best = *std::ranges::max_element(
        layout, {}, [](const part_place& place) { return std::pair(is_card(place), place.range.size()); });
    const device_facts& device = best.worker->facts();
    const std::size_t limit = form_for(device).numbers.gathered_sort;

    // Sorting in place sorts each element twice. That pays only on several cards: devices on the host's
    // memory bus compete for it, and a card is many times faster than they are.
    const auto is_elsewhere = [&](const part_place& place) { return place.worker != best.worker; };
    const bool has_peers = std::ranges::all_of(layout, is_card) && std::ranges::any_of(layout, is_elsewhere);
    if (limit == 0 || (has_peers && count > limit)) return std::nullopt;

    const std::size_t bytes = count * std::accumulate(sizes.begin(), sizes.end(), std::size_t{0});
    if (count > most_part_elements(device, std::ranges::max(sizes)) ||
        2 * bytes + bytes / 4 > best.worker->pool().current_usage().available())
        return std::nullopt;
    return part_place{best.worker, {0, count}};
}

} // namespace

array_layout layout_to_sort_at(const array_layout& home, std::span<const std::size_t> sizes) {
    array_layout layout;
    for (const part_place& place : home)
        add_places(layout, place.worker, place.range, std::ranges::max(sizes));
    if (layout.size() == 1) return layout;
    const std::optional<part_place> one = place_to_gather(layout, sizes);
    return one ? array_layout{*one} : layout;
}

void own_at(std::shared_ptr<storage>& values, const array_layout& layout) {
    const auto has_padding = [](const array_part& part) { return part.padding != 0; };
    if (!has_owners(values, 1) || values->layout() != layout ||
        std::ranges::any_of(values->parts(), has_padding))
        values = copy_to_layout(*values, values->home(), layout);
}

void send_home(std::shared_ptr<storage>& values, const array_layout& home) {
    const worker_pin first = values->parts().front().worker;
    const auto is_there = [&](const part_place& place) { return place.worker == first; };
    if (!std::ranges::all_of(home, is_there) || !std::ranges::all_of(values->parts(), is_there))
        own_at(values, home);
}

} // namespace yoke::detail
