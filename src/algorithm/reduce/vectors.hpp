/// Sums and products of vectors and complex numbers.
#pragma once

#include "array/expression_node.hpp"
#include "yoke/algorithm/reduce.hpp"

namespace yoke::detail {

inline constexpr std::size_t most_components = 16;

/// That component of vectors, or numbers as they are.
inline graph component_or_number(const graph& values, std::size_t component) {
    return values->type.compound != nullptr ? component_node(values, component) : values;
}

/// `op` on each pair of components of two vectors of one type, which the result has too.
graph by_component(operation op, const graph& a, const graph& b);

/// `reduce` for a sum or product of vectors. It reads them once.
void reduce_vectors(reduction kind, const graph& values, void* result);

} // namespace yoke::detail
