#pragma once

#include "storage/storage.hpp"

#include <optional>

namespace yoke::detail {

/// The one part in which to sort an array that lies at `layout`, if that is faster than sorting it there and
/// fits. `sizes` are those of the elements of each array that is sorted along.
std::optional<part_place> place_to_gather(const array_layout& layout, std::span<const std::size_t> sizes);

/// Makes `values` the only owner of storage at `layout` with no margins, copying only if it has to.
void own_at(std::shared_ptr<storage>& values, const array_layout& layout);

/// Gives each worker back its share of `values`, which lay at `home`.
void send_home(std::shared_ptr<storage>& values, const array_layout& home);

} // namespace yoke::detail
