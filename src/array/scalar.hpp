#pragma once

#include "array/expression_node.hpp"
#include "yoke/array/scalar.hpp"

#include <limits>

namespace yoke::detail {

static_assert(std::numeric_limits<long double>::digits >= 64, "a long double must hold every 64-bit integer");

/// The scalar that `store_number` makes of `value`.
graph number_node(long double value, scalar_type type);

/// The value of a node that is a scalar and fits any size.
std::optional<long double> lone_number(const expression_node& node);

/// Whether every value of the number type `other` is also one of `type`.
bool holds_all_of(scalar_type type, scalar_type other);

/// The numbers `values` as a `type`.
graph converted_node(graph values, scalar_type type);

inline bool is_comparison(operation op) {
    return op >= operation::equal && op <= operation::greater_equal;
}

/// The answer of the comparison `op`.
bool is_true_of(operation op, long double a, long double b);

/// What an integer of any size becomes when it wraps round in 64 bits.
std::uint64_t modulo_64_bits(long double integer);

/// `value` for a message, with the digits that its caller wrote.
std::string value_text(long double value);

} // namespace yoke::detail
