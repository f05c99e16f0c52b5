#pragma once

#include "array/expression_node.hpp"

namespace yoke::detail {

/// A graph with the values of `root` that fits one kernel. Where `root` is too big, parts of it are computed
/// into arrays of `extent`, each of which is freed as soon as nothing else reads it.
graph cut_to_fit(graph root, const expression_extent& extent);

} // namespace yoke::detail
