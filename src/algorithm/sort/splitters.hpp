#pragma once

#include "algorithm/sort/radix_sort.hpp"

namespace yoke::detail {

/// Where to cut sorted parts so that the ranges between cuts, each sorted again, make up the sorted whole.
/// Row `i` has, for each part, how many of its keys are among the first `boundaries[i]` of a stable sort of
/// all.
///
/// The splitters are exact, so skewed and constant keys divide as evenly as random ones. They are found a
/// byte at a time: each round samples every part at 255 trial keys per boundary, and only counts reach the
/// host.
std::vector<std::vector<std::size_t>> cuts_at(const key_order& order, const std::vector<sortable_part>& parts,
                                              const std::vector<std::size_t>& boundaries);

} // namespace yoke::detail
