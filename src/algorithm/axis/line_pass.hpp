#pragma once

#include "algorithm/axis/fold_lines.hpp"
#include "array/fused_expression.hpp"

namespace yoke::detail {

/// One kernel of a reduction along an axis, over the box that begins `first` elements into the piece.
struct line_pass {
    const fused_expression& fused;
    const expression_piece& piece;
    std::size_t first;
    line_extents box;
    const line_operator& operation;
};

/// A shorter box with the same folds, on the piece's worker.
struct shorter_lines {
    array_part values;
    std::size_t length;
};

/// Queues the pass, in the shape that suits the worker.
shorter_lines shorten_lines(const line_pass& pass);

} // namespace yoke::detail
