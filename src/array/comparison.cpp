// Comparisons of numbers of any two types, with the answer of mathematics. The steps depend on the types
// alone, so that a new scalar compiles nothing.
#include "array/operation_text.hpp"
#include "array/scalar.hpp"
#include "launch/value_conversion.hpp"

#include <cmath>

namespace yoke::detail {
namespace {

constexpr scalar_type truth_type = scalar_of<bool>;

/// The comparison that says the same with its operands exchanged.
operation mirrored(operation op) {
    using enum operation;
    if (op == less || op == greater) return op == less ? greater : less;
    if (op == less_equal || op == greater_equal) return op == less_equal ? greater_equal : less_equal;
    return op;
}

graph answer_node(bool value) {
    return scalar_node(truth_type, &value);
}

graph compared_in(scalar_type type, operation op, graph a, graph b) {
    return operation_node(op, truth_type, converted_node(std::move(a), type),
                          converted_node(std::move(b), type));
}

template <class T>
long double floating_neighbour(long double value, bool upwards) {
    constexpr T infinity = std::numeric_limits<T>::infinity();
    const auto nearest = static_cast<T>(value);
    const bool falls_short = upwards ? nearest < value : nearest > value;
    return falls_short ? std::nextafter(nearest, upwards ? infinity : -infinity) : nearest;
}

/// What the values of `type` compare with as they do with `value`: `x < 2.5` is `x < 3` for integers. It is
/// NaN if none can be equal, and may lie beyond an integer type's range.
long double equivalent_bound(operation op, long double value, scalar_type type) {
    const bool upwards = op == operation::less || op == operation::greater_equal;
    long double bound = upwards ? std::ceil(value) : std::floor(value);
    if (type == scalar_type::f32) bound = floating_neighbour<float>(value, upwards);
    if (type == scalar_type::f64) bound = floating_neighbour<double>(value, upwards);
    const bool asks_equality = op == operation::equal || op == operation::not_equal;
    return asks_equality && bound != value ? std::numeric_limits<long double>::quiet_NaN() : bound;
}

/// The work stays in the type of the elements, so `integers < 2.5` needs no fp64.
graph compared_with_scalar(operation op, graph values, const expression_node& scalar) {
    const scalar_type type = size_of(values->type) < 4 ? scalar_type::i32 : values->type.scalar;
    const long double value = scalar.unrounded ? *scalar.unrounded : *lone_number(scalar);
    const long double bound = equivalent_bound(op, value, type);
    if (is_floating(type) || holds_all_of(type, scalar.type))
        return compared_in(type, op, std::move(values), number_node(bound, type));

    // A bound that the type lacks gives all elements one answer. The nearest integer gives that too, unless
    // it is a "yes" to !=, < or >, or a "no" to the others. A second scalar forces those.
    const bool forces_yes = !is_true_of(op, 0, 0);
    const bool forced = number_as(bound, type) ? !forces_yes : is_true_of(op, 0, value);
    const long double never_passed = op == operation::less ? -HUGE_VALL : HUGE_VALL;
    graph nearest = number_node(std::isnan(bound) ? never_passed : bound, type);
    return operation_node(forces_yes ? operation::bit_or : operation::bit_and, truth_type,
                          compared_in(type, op, std::move(values), std::move(nearest)), answer_node(forced));
}

graph signed_against_unsigned(operation op, const graph& a, graph b) {
    graph is_negative = compared_in(a->type, operation::less, a, number_node(0, a->type));
    return operation_node(operation::choose, truth_type, std::move(is_negative),
                          answer_node(is_true_of(op, -1, 0)),
                          compared_in(scalar_type::u64, op, a, std::move(b)));
}

/// Rounding an integer keeps its order among floating values, but may make a tie, which the integers then
/// decide. It must not round up beyond its type's range, where they could not.
graph integer_against_floating(operation op, const graph& a, const graph& b) {
    const scalar_type type = b->type;
    const long double highest = *lone_number(*number_node(HUGE_VALL, a->type));
    const graph rounded =
        function_node(operation::call, "fmin", type, converted_node(a, type),
                      number_node(equivalent_bound(operation::less_equal, highest, type), type));
    return operation_node(operation::choose, truth_type, compared_in(type, operation::equal, rounded, b),
                          compared_in(a->type, op, a, b), compared_in(type, op, rounded, b));
}

/// A `double` is brought in only by an operand, as not every device has it.
std::optional<scalar_type> type_that_holds(scalar_type a, scalar_type b) {
    using enum scalar_type;
    for (const scalar_type type : {i32, u32, i64, u64, a, b})
        if (holds_all_of(type, a) && holds_all_of(type, b)) return type;
    return std::nullopt;
}

} // namespace

graph comparison_node(operation op, graph a, graph b) {
    const std::optional<long double> left = lone_number(*a);
    const std::optional<long double> right = lone_number(*b);
    if (left && right) return answer_node(is_true_of(op, *left, *right));
    if (left) return compared_with_scalar(mirrored(op), std::move(b), *a);
    if (right) return compared_with_scalar(op, std::move(a), *b);
    if (const auto type = type_that_holds(a->type, b->type))
        return compared_in(*type, op, std::move(a), std::move(b));
    if (is_floating(a->type)) return integer_against_floating(mirrored(op), b, a);
    if (is_floating(b->type)) return integer_against_floating(op, a, b);
    if (is_signed_integer(a->type)) return signed_against_unsigned(op, a, std::move(b));
    return signed_against_unsigned(mirrored(op), b, std::move(a));
}

} // namespace yoke::detail
