#pragma once

#include "array/expression_node.hpp"
#include "discover/device_facts.hpp"
#include "yoke/array/untyped_array.hpp"

namespace yoke::detail {

/// Storage with the elements of `values`, whose size and team come from `fallback` if it has none. The work
/// is queued. A graph that is just one whole array gives that array's own storage. Null if there are no
/// elements and there is no team.
storage_ptr evaluate(graph values, const expression_extent& fallback = {});

/// New storage with the elements of `front` and then those of `back`. Null as above.
storage_ptr evaluate_in_a_row(graph front, graph back);

/// The elements that a work-item takes if each has an address of its own. A GPU needs several loads in
/// flight.
std::size_t indirect_rows(const device_facts& device, data_type type);

} // namespace yoke::detail
