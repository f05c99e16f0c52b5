/// Sums and products of vectors and complex numbers.
#pragma once

#include "array/expression_node.hpp"
#include "yoke/algorithm/reduce.hpp"

namespace yoke::detail {

inline constexpr std::size_t most_lanes = 16;

/// That lane of vectors, or numbers as they are.
inline graph lane_or_number(const graph& values, std::size_t lane) {
    return values->type.compound != nullptr ? lane_node(values, lane) : values;
}

/// `op` on each pair of lanes of two vectors of one type, which the result has too.
graph lane_by_lane(operation op, const graph& a, const graph& b);

/// `reduce` for a sum or product of vectors. It reads them once.
void reduce_vectors(reduction kind, const graph& values, void* result);

} // namespace yoke::detail
