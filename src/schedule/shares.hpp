#pragma once

#include "base/index_range.hpp"

#include <span>
#include <vector>

namespace yoke::detail {

/// Cuts [0, total) into one range per weight, in order, each as near to its proportion as whole numbers
/// allow. Weights are finite, none is negative and one is positive. A weight of zero gets an empty range.
std::vector<index_range> shares_by_weight(std::size_t total, std::span<const double> weights);

} // namespace yoke::detail
