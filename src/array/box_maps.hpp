/// Maps of boxes: those whose axes are plain, and that skip nothing.
#pragma once

#include "array/index_map.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>

namespace yoke::detail {

/// The part of the box that has these coordinates along axis `k`.
inline index_map slabs_of(index_map box, std::size_t k, index_range coordinates) {
    box.first += box.axes[k].offset(coordinates.begin);
    box.axes[k].extent = coordinates.size();
    return box;
}

/// Gives the axes of `box` the order in which those of `model` go from the longest stride to the shortest.
inline index_map in_order_of_strides(const index_map& box, const index_map& model) {
    std::vector<std::size_t> order(model.axes.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::sort(order, std::greater(), [&](std::size_t k) { return std::abs(model.axes[k].stride); });
    index_map sorted = box;
    for (std::size_t k = 0; k < order.size(); ++k) sorted.axes[k] = box.axes[order[k]];
    return sorted;
}

} // namespace yoke::detail
