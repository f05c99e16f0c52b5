/// Reductions. Each reads its array or expression once, with no temporary array, and waits for the result.
///
/// Integer sums and products are 64-bit and wrap round. Floating ones are accumulated in the element type, in
/// short runs that keep the rounding error small. They are the same on every call with the same devices and
/// split, and may differ in the last digits otherwise. A floating minimum or maximum passes over NaNs, and is
/// NaN only if every element is.
#pragma once

#include "yoke/array/operators.hpp"

namespace yoke {
namespace detail {

enum class reduction { sum, product, min, max, argmin, argmax };

/// Writes a value of type `total_t` for a sum or product, of the element type for a minimum or maximum, and a
/// `std::size_t` for a position.
YOKE_API void reduce(reduction kind, graph values, void* result);
YOKE_API double mean_of(graph values);

/// These two take floating values.
YOKE_API double variance_of(graph values, std::size_t correction);
YOKE_API void exact_sum(graph values, void* result);

template <class T>
using total_t = std::conditional_t<
    std::is_floating_point_v<T>, T,
    std::conditional_t<std::is_signed_v<T> || std::is_same_v<T, char>, std::int64_t, std::uint64_t>>;

template <class Result>
Result reduce_to(reduction kind, graph values) {
    Result result{};
    reduce(kind, std::move(values), &result);
    return result;
}

} // namespace detail

/// 0 for no elements.
template <detail::number_array A>
detail::total_t<value_t<A>> sum(const A& values) {
    return detail::reduce_to<detail::total_t<value_t<A>>>(detail::reduction::sum, detail::graph_of(values));
}

struct reproducible_t {};
inline constexpr reproducible_t reproducible{};

/// The exact sum, rounded once to the nearest value, so that the same elements give the same bits on any
/// devices, in any split and in any order. It is infinite only if an element is or the exact sum is too
/// large, NaN if an element is or infinities of both signs meet, and +0 if it is zero.
template <detail::number_array A>
detail::total_t<value_t<A>> sum(const A& values, reproducible_t /*exactly*/) {
    if constexpr (std::is_floating_point_v<value_t<A>>) {
        value_t<A> total{};
        detail::exact_sum(detail::graph_of(values), &total);
        return total;
    } else {
        return yoke::sum(values);
    }
}

/// 1 for no elements.
template <detail::number_array A>
detail::total_t<value_t<A>> product(const A& values) {
    return detail::reduce_to<detail::total_t<value_t<A>>>(detail::reduction::product,
                                                          detail::graph_of(values));
}

/// This and the next five throw `argument_error` for no elements.
template <detail::number_array A>
value_t<A> min(const A& values) {
    return detail::reduce_to<value_t<A>>(detail::reduction::min, detail::graph_of(values));
}

template <detail::number_array A>
value_t<A> max(const A& values) {
    return detail::reduce_to<value_t<A>>(detail::reduction::max, detail::graph_of(values));
}

/// The minimum and the maximum. It reads the elements twice.
template <detail::number_array A>
std::pair<value_t<A>, value_t<A>> minmax(const A& values) {
    return {yoke::min(values), yoke::max(values)};
}

/// The first position of the minimum. Zeros of either sign are tied; it is 0 if every element is NaN.
template <detail::number_array A>
std::size_t argmin(const A& values) {
    return detail::reduce_to<std::size_t>(detail::reduction::argmin, detail::graph_of(values));
}

template <detail::number_array A>
std::size_t argmax(const A& values) {
    return detail::reduce_to<std::size_t>(detail::reduction::argmax, detail::graph_of(values));
}

/// The mean of integers is a `double`, and right even where their sum would wrap round. For that, 64-bit
/// integers are read twice.
template <detail::number_array A>
auto mean(const A& values) {
    using result = std::conditional_t<std::is_floating_point_v<value_t<A>>, value_t<A>, double>;
    return static_cast<result>(detail::mean_of(detail::graph_of(values)));
}

/// The sum of the squared deviations from the mean, over `size - correction`: pass 1 for a sample's variance.
/// It reads the elements twice, and integers as `double`. It is NaN if an element is not finite. Throws
/// `argument_error` unless there are more than `correction` elements.
template <detail::number_array A>
auto variance(const A& values, std::size_t correction = 0) {
    using result = std::conditional_t<std::is_floating_point_v<value_t<A>>, value_t<A>, double>;
    return static_cast<result>(detail::variance_of(detail::graph_as<result>(values), correction));
}

/// How many elements are true, or not zero.
template <detail::number_array A>
std::size_t count(const A& conditions) {
    return detail::reduce_to<std::uint64_t>(detail::reduction::sum, detail::graph_as<bool>(conditions));
}

/// False for no elements.
template <detail::number_array A>
bool any(const A& conditions) {
    return yoke::count(conditions) != 0;
}

/// True for no elements.
template <detail::number_array A>
bool all(const A& conditions) {
    return yoke::count(conditions) == conditions.size();
}

/// The sum of the products, which for integers are 64-bit too.
template <detail::number_array A, detail::number_array B>
auto dot(const A& a, const B& b) {
    using total = detail::total_t<detail::promoted_t<A, B>>;
    return yoke::sum(cast<total>(a) * cast<total>(b));
}

} // namespace yoke
