#pragma once

#include "data/storage.hpp"

namespace yoke::detail {

/// Where to sort an array that lies at `home`: in one part on the best worker if that is faster and fits, and
/// else where it is. `sizes` are those of the elements of each array that is sorted along.
array_layout layout_to_sort_at(const array_layout& home, std::span<const std::size_t> sizes);

/// Makes `values` the only owner of storage at `layout` with no padding, copying only if it has to.
void own_at(std::shared_ptr<storage>& values, const array_layout& layout);

/// Gives each worker back its share of `values`, which lay at `home`.
void send_home(std::shared_ptr<storage>& values, const array_layout& home);

} // namespace yoke::detail
