#pragma once

#include "data/element_shares.hpp"
#include "team/worker_state.hpp"
#include "yoke/team/team.hpp"

#include <vector>

namespace yoke::detail {

/// Some elements of an array, and the worker that has them.
struct part_place {
    worker_pin worker;
    index_range range;

    friend bool operator==(const part_place&, const part_place&) = default;
};

/// Places whose ranges are not empty, and follow one another from 0 on.
using array_layout = std::vector<part_place>;

/// Where a new array goes on `home`. Throws `no_device` if no worker can hold it, and `out_of_memory` if a
/// worker's share is more than it has free.
array_layout plan_layout(const team& home, const layout_request& request);

/// Adds `range` on `worker` to `layout`, cut into as many places as one allocation needs.
void add_places(array_layout& layout, const worker_pin& worker, index_range range, std::size_t element_size);

/// Whether every worker of `layout` has room for its elements.
bool has_room_for(const array_layout& layout, std::size_t element_size);

/// Throws `argument_error`, giving both, unless the teams have the same workers in the same order.
void require_same_workers(const team& a, const team& b);

} // namespace yoke::detail
