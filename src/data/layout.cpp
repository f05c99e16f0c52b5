#include "data/layout.hpp"

#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "team/member_names.hpp"

#include <algorithm>

namespace yoke::detail {

array_layout plan_layout(const team& home, const layout_request& request) {
    checked_product(request.size, request.element_size, "the size of the array");
    if (request.size == 0) return {};
    const std::vector<worker_pin> members(home.begin(), home.end());
    std::vector<const device_facts*> devices;
    devices.reserve(members.size());
    for (const worker_pin& member : members) devices.push_back(&member->facts());

    std::string start_failure;
    const auto room = [&](std::size_t member) -> std::optional<std::size_t> {
        try {
            members[member]->require_tested_algorithms();
            return members[member]->pool().current_usage().available();
        } catch (const no_device& failure) {
            start_failure = failure.what();
            return std::nullopt;
        }
    };
    const auto speed = [&](std::size_t member) {
        return measured_speed(members[member]->device(), *devices[member]);
    };
    const auto counts = place_elements(request, devices, home.weights(), room, speed);
    if (!counts && !start_failure.empty()) throw no_device(start_failure);
    if (!counts)
        fail<no_device>(
            "double precision needs a device with fp64, and none has a share of ({}); use 32-bit floats",
            list_members(home));

    array_layout layout;
    std::size_t first = 0;
    for (std::size_t member = 0; member < members.size(); ++member) {
        const std::size_t count = (*counts)[member];
        if (count == 0) continue;
        if (const std::size_t free = room(member).value_or(0); count * request.element_size > free)
            fail<out_of_memory>("cannot allocate {} on '{}': {} are free; pass host data to stream it",
                                format_bytes(count * request.element_size), devices[member]->name,
                                format_bytes(free));
        add_places(layout, members[member], {first, first + count}, request.element_size);
        first += count;
    }
    return layout;
}

void add_places(array_layout& layout, const worker_pin& worker, index_range range, std::size_t element_size) {
    const std::size_t most = most_part_elements(worker->facts(), element_size);
    for (std::size_t first = range.begin; first < range.end; first += most)
        layout.push_back({worker, {first, std::min(range.end, first + most)}});
}

bool has_room_for(const array_layout& layout, std::size_t element_size) {
    std::size_t bytes = 0;
    for (auto place = layout.begin(); place != layout.end(); ++place) {
        bytes += place->range.size() * element_size;
        const auto next = std::next(place);
        if (next != layout.end() && next->worker == place->worker) continue;
        if (std::exchange(bytes, 0) > place->worker->pool().current_usage().available()) return false;
    }
    return true;
}

void require_same_workers(const team& a, const team& b) {
    if (std::ranges::equal(a, b)) return;
    fail<argument_error>("operands are on different teams: ({}) and ({}); move one with to(team)",
                         list_members(a), list_members(b));
}

} // namespace yoke::detail
