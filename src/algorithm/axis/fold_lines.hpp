#pragma once

#include "array/device_operator.hpp"
#include "yoke/array/untyped_array.hpp"

namespace yoke::detail {

/// Elements as three axes, of which the middle one is folded.
struct line_extents {
    std::size_t outer = 1;
    std::size_t length = 1;
    std::size_t inner = 1;
};

/// An operator that is associative and commutes.
struct line_operator {
    line_operator(std::function<graph(graph, graph)> function, graph neutral);

    std::function<graph(graph, graph)> apply;
    graph identity; ///< A scalar node.
    device_operator on_device;
    std::string key; ///< The start of its programs' keys.
};

/// The `outer * inner` folds of `values`. The work is queued.
storage_ptr fold_lines(graph values, line_extents extents, const line_operator& operation);

} // namespace yoke::detail
