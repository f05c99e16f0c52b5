/// Algorithms that make, map and move elements. All take empty input, copy NaNs like other values, and give
/// the same result on any team unless they say otherwise.
#pragma once

#include "yoke/array/array.hpp"
#include "yoke/array/functor.hpp"
#include "yoke/array/operators.hpp"
#include "yoke/array/shaped_views.hpp"
#include "yoke/array/views.hpp"

namespace yoke {
namespace detail {

template <class A>
concept integer_array = array_like<A> && std::is_integral_v<value_t<A>>;

/// The result has the shape of `positions`.
YOKE_API graph gathered(graph table, const graph& positions);

/// Of numbers, in one launch for each piece.
YOKE_API storage_ptr adjacent_differences(graph values);

/// `conditions` may be null.
YOKE_API void scatter_elements(const graph& values, graph positions, const graph& conditions,
                               storage_ptr& target);
/// In a graph, truth values look like bytes, so `kind` tells them apart.
YOKE_API void scatter_add_elements(const graph& values, graph positions, operand_values kind,
                                   storage_ptr& target);
[[noreturn]] YOKE_API void refuse_overlap(std::size_t first_a, std::size_t first_b, std::size_t count);

/// `values == value`, also for an enumerator, or whatever else converts to an element.
template <class T, class V>
expr<bool> is_equal_to(const array<T>& values, const V& value) {
    if constexpr (element<V>) {
        return values == value;
    } else if constexpr (number<T>) {
        return values == +value;
    } else {
        return values == T(value);
    }
}

} // namespace detail

/// `start`, `start + 1` and so on. It finds its team as `indices` does.
template <detail::number T>
expr<T> iota(std::size_t size, T start) {
    return cast<T>(indices(size)) + start;
}

/// `iota<int>(size, 1e30)` converts `start` as `cast` does.
template <detail::number T, class V>
    requires detail::saturates<T, V>
expr<T> iota(std::size_t size, V start) {
    return yoke::iota(size, detail::converted<T>(start));
}

/// `make(indices(size))`, where `make` is a generic lambda or a `yoke::function`.
template <class Make>
auto generate(std::size_t size, const Make& make) {
    return detail::called(make, indices(size));
}

/// `map(values)`, where `map` is a generic lambda or a `yoke::function`.
template <array_like A, class Map>
auto transform(const A& values, const Map& map) {
    return detail::called(map, expr<value_t<A>>(values));
}

/// `map(a, b)`, element by element, where `map` is a generic lambda or a `yoke::function`. The result is an
/// expression, and may be assigned to either input.
template <array_like A, array_like B, class Map>
auto transform(const A& a, const B& b, const Map& map) {
    return detail::called(map, expr<value_t<A>>(a), expr<value_t<B>>(b));
}

/// Changes each element that equals `old_value`, which a NaN never does. `new_value` is converted as by
/// `cast<T>`.
template <class T, class V = T>
    requires(!array_like<V>)
void replace(array<T>& values, const V& old_value, const detail::stored_t<T>& new_value) {
    values = yoke::where(detail::is_equal_to(values, old_value), T(new_value), values);
}

/// Element i is `values[positions[i]]`, in the shape of `positions`. The positions are checked at once, which
/// waits for them: one out of range throws `argument_error`. Each worker that has some of the result needs
/// room for all of `values`. A GPU with memory to spare may compute a large result at once.
template <array_like A, detail::integer_array P>
[[nodiscard]] expr<value_t<A>> gather(const A& values, const P& positions) {
    return detail::expr_of<value_t<A>>(
        detail::gathered(detail::flat_graph_of(values), detail::graph_as<std::int64_t>(positions)));
}

/// Sets `target[positions[i]]` to `values[i]`, or to a scalar. The inputs may read `target`, and see it as it
/// was before. A position out of range throws `argument_error` and changes nothing. Where a position is
/// repeated, one of its values stays, whole; which one may differ from call to call.
template <class T, detail::converts_to<T> A, detail::integer_array P>
void scatter(const A& values, const P& positions, array<T>& target) {
    detail::scatter_elements(detail::flat_graph_as<T>(values), detail::flat_graph_as<std::int64_t>(positions),
                             nullptr, detail::storage_of(target));
}

/// Sets `target[positions[i]]` to `values[i]`, or to a scalar, for each i whose condition is true. The inputs
/// may read `target`, and see it as it was before. If one of those positions is out of range, it throws
/// `argument_error` and changes nothing; the others may be anything. Where a position is repeated, one of its
/// values stays, whole; which one may differ from call to call.
template <class T, detail::converts_to<T> A, detail::integer_array P, detail::number_array C>
void scatter_if(const A& values, const P& positions, const C& conditions, array<T>& target) {
    detail::scatter_elements(detail::flat_graph_as<T>(values), detail::flat_graph_as<std::int64_t>(positions),
                             detail::flat_graph_as<bool>(conditions), detail::storage_of(target));
}

/// Adds `values[i]`, or a scalar, to `target[positions[i]]`, however often a position comes. The values are
/// first converted as by `cast<T>`. Integers wrap round, `bool`s are joined by "or", and floating values are
/// added in no fixed order. The inputs may read `target`, and see it as it was before. A position out of
/// range throws `argument_error` and changes nothing.
template <class T, detail::converts_to<T> A, detail::integer_array P>
    requires detail::number<T> || (detail::short_vector<T> && !detail::holds_bools<T>)
void scatter_add(const A& values, const P& positions, array<T>& target) {
    using kind = detail::operand_values;
    detail::scatter_add_elements(
        detail::flat_graph_as<T>(values), detail::flat_graph_as<std::int64_t>(positions),
        std::is_same_v<T, bool> ? kind::truths : kind::any, detail::storage_of(target));
}

/// Exchanges `count` elements of `a` from `first_a` on with as many of `b`. Throws `argument_error`, and
/// changes nothing, if a range does not fit or the two overlap. `std::swap` exchanges whole arrays at no
/// cost.
template <class T>
void swap_ranges(array<T>& a, std::size_t first_a, array<T>& b, std::size_t first_b, std::size_t count) {
    if (&a == &b && (first_a < first_b ? first_b - first_a : first_a - first_b) < count)
        detail::refuse_overlap(first_a, first_b, count);
    const array<T> from_a(b.team(), a.slice(first_a, first_a + count));
    const array<T> from_b(a.team(), b.slice(first_b, first_b + count));
    a.assign(first_a, from_b);
    b.assign(first_b, from_a);
}

/// The first element, and then `difference(element, the one before it)`.
template <array_like A, class Difference>
[[nodiscard]] array<value_t<A>> adjacent_difference(const A& values, const Difference& difference) {
    const std::size_t size = values.size();
    if (size == 0) return detail::flat(values);
    const expr<value_t<A>> rest =
        detail::called(difference, yoke::slice(values, 1, size), yoke::slice(values, 0, size - 1));
    return yoke::concatenate(yoke::slice(values, 0, 1), rest);
}

/// The first element, and then each minus the one before it. The result may be assigned to the input.
template <array_like A>
[[nodiscard]] array<value_t<A>> adjacent_difference(const A& values) {
    if constexpr (detail::number<value_t<A>> && !std::is_same_v<value_t<A>, bool>)
        return detail::wrap<value_t<A>>(detail::adjacent_differences(detail::flat_graph_of(values)));
    else
        return yoke::adjacent_difference(values, [](const auto& a, const auto& b) { return a - b; });
}

/// Puts the elements in the opposite order.
template <class T>
void reverse(array<T>& values) {
    detail::replace_elements(values, yoke::reversed(values));
}

/// Makes element `middle` the first, and moves those before it to the end. Throws `argument_error` if
/// `middle` is more than the size.
template <class T>
void rotate(array<T>& values, std::size_t middle) {
    detail::replace_elements(values,
                             yoke::concatenate(values.slice(middle, values.size()), values.slice(0, middle)));
}

} // namespace yoke
