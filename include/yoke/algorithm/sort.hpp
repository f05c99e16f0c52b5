/// Radix sorts. They are stable in both directions, with zeros of either sign tied and NaNs last, and so give
/// the same bits on any team. Each worker keeps its number of elements. A sort may wait for a first
/// look at its keys, to skip what they do not need. On one part on a lent context it only queues work.
///
/// A sort takes as much memory again as its data. If it throws `out_of_memory`, the arrays still have all
/// their elements, each value beside its key.
#pragma once

#include "yoke/array/array.hpp"
#include "yoke/array/operators.hpp"

namespace yoke {

enum class sort_order { ascending, descending };
inline constexpr sort_order ascending = sort_order::ascending;
inline constexpr sort_order descending = sort_order::descending;

namespace detail {

/// Throws `argument_error`, giving both, if the sizes or teams differ.
YOKE_API void require_like_extents(const storage_ptr& keys, const storage_ptr& values);

/// `values` may be null.
YOKE_API void sort_arrays(storage_ptr& keys, storage_ptr* values, sort_order direction);

} // namespace detail

/// Sorts numbers stably in either direction, with zeros of either sign tied and NaNs last, and so to the same
/// bits on any team. It takes as much memory again as its data.
template <detail::number T>
void sort(array<T>& keys, sort_order direction = ascending) {
    detail::settle_bools(keys);
    detail::sort_arrays(detail::storage_of(keys), nullptr, direction);
}

/// Sorts `keys` stably, with NaNs last, and moves each value with its key. The two may be one array. The
/// result is the same on any team. Throws `argument_error` if sizes or teams differ. Values of other than 1,
/// 2, 4 or 8 bytes are gathered afterwards, for which each worker needs room for all.
template <detail::number Key, class Value>
void sort_by_key(array<Key>& keys, array<Value>& values, sort_order direction = ascending) {
    detail::settle_bools(keys);
    detail::sort_arrays(detail::storage_of(keys), &detail::storage_of(values), direction);
}

/// The positions of the elements, in the order in which `sort` would put them.
template <detail::number_array A>
[[nodiscard]] array<std::int64_t> argsort(const A& keys, sort_order direction = ascending) {
    array<value_t<A>> sorted = keys;
    if (sorted.empty()) return sorted.slice(0, 0);
    array<std::int64_t> positions = indices(sorted.team(), sorted.size());
    yoke::sort_by_key(sorted, positions, direction);
    return positions;
}

} // namespace yoke
