/// Finding elements by their rank, without sorting them all. The order is that of `sort`: zeros are tied and
/// NaNs come last. Results are the same on any team. An expression is computed once per 11 bits of its type.
#pragma once

#include "yoke/algorithm/move.hpp"
#include "yoke/algorithm/select.hpp"
#include "yoke/algorithm/sort.hpp"

namespace yoke {
namespace detail {

/// Throws `argument_error` if there are no more than `rank` elements.
YOKE_API void element_at_rank(graph values, std::size_t rank, sort_order direction, void* result);
YOKE_API double quantile_of(graph values, double fraction);

/// Whether each element comes no later than the one at `rank`, and whether it comes earlier.
template <number_array A>
std::pair<expr<bool>, expr<bool>> up_to_rank(const A& values, std::size_t rank, sort_order direction) {
    value_t<A> pivot{};
    element_at_rank(graph_of(values), rank, direction, &pivot);
    if constexpr (std::is_floating_point_v<value_t<A>>)
        if (pivot != pivot)
            return {values != pivot, values == values}; // NOLINT(misc-redundant-expression): NaN
    if (direction == ascending) return {values <= pivot, values < pivot};
    return {values >= pivot, values > pivot};
}

} // namespace detail

/// The value at position `fraction * (size - 1)` of the sorted elements, interpolated between two neighbours
/// as NumPy does by default: 0.5 gives the median. That of integers is a `double`. It is NaN only if the
/// position reaches the NaNs, or lies between opposite infinities. Throws `argument_error` for no elements or
/// a fraction outside [0, 1].
template <detail::number_array A>
auto quantile(const A& values, double fraction) {
    using result = std::conditional_t<std::is_floating_point_v<value_t<A>>, value_t<A>, double>;
    return static_cast<result>(detail::quantile_of(detail::graph_of(values), fraction));
}

/// Puts at index `n` what a sort would put there, with all that comes earlier before it and all that comes
/// later after it. Otherwise the order stays. As in the standard library, `n == size()` changes nothing.
template <detail::number T>
void nth_element(array<T>& values, std::size_t n, sort_order direction = ascending) {
    if (n == values.size()) return;
    const auto [no_later, earlier] = detail::up_to_rank(values, n, direction);
    const array<T> front =
        yoke::concatenate(yoke::copy_if(values, earlier), yoke::copy_if(values, no_later && !earlier));
    values = yoke::concatenate(front, yoke::copy_if(values, !no_later));
}

/// Elements, and the indices at which they were.
template <class T>
struct positioned_values {
    array<T> values;
    array<std::int64_t> positions;
};

/// The first `k` elements of a stable sort: by default the largest. Throws `argument_error` if there are
/// fewer.
template <detail::number_array A>
[[nodiscard]] positioned_values<value_t<A>> top_k(const A& values, std::size_t k,
                                                  sort_order direction = descending) {
    const expr<bool> is_candidate =
        k == 0 ? expr<bool>(values && false) : detail::up_to_rank(values, k - 1, direction).first;
    array<value_t<A>> best = yoke::copy_if(values, is_candidate);
    array<std::int64_t> positions = yoke::copy_if(indices(values.size()), is_candidate);
    yoke::sort_by_key(best, positions, direction);
    return {best.slice(0, k), positions.slice(0, k)};
}

} // namespace yoke
