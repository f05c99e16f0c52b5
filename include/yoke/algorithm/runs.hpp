/// Scans with the user's operator, and scans and reductions over runs of equal neighbouring keys.
///
/// An operator is a generic lambda or a `yoke::function` of two elements. It must be associative, and one
/// that plainly is not, such as `a - b`, throws `argument_error`. It need not commute or have an identity,
/// and its result is converted to the type of the values. The grouping is pairwise and depends only on the
/// devices and the split, so floating results keep their digits and repeat from call to call. Each NaN key is
/// a run of its own. Keys and values have one size and team, and no elements give no elements. To group by a
/// key that is not in runs, call `sort_by_key` first.
#pragma once

#include "yoke/algorithm/reduce.hpp"
#include "yoke/algorithm/scan.hpp"
#include "yoke/algorithm/select.hpp"
#include "yoke/array/function.hpp"

namespace yoke {
namespace detail {

/// Null `keys` make one run of all. An inclusive scan if `exclusive_start`, which points to an element, is
/// null.
YOKE_API storage_ptr scan_runs(const graph& keys, graph values, graph operation, const void* exclusive_start);
YOKE_API std::pair<storage_ptr, storage_ptr> reduce_runs(const graph& keys, const graph& values,
                                                         graph operation);

template <array_like A, class Operation>
array<value_t<A>> scan_runs_of(const graph& keys, const A& values, const Operation& operation,
                               const value_t<A>* start) {
    return wrap<value_t<A>>(
        scan_runs(keys, flat_graph_of(values), traced_associative<value_t<A>>(operation), start));
}

struct addition {
    template <class T>
    auto operator()(const expr<T>& a, const expr<T>& b) const {
        return a + b;
    }
};

} // namespace detail

/// Element i is the fold of the elements up to and including i. `operation` must be associative, and its
/// grouping is the same on every call with the same devices and split. The result may be assigned to the
/// input.
template <array_like A, class Operation>
[[nodiscard]] array<value_t<A>> inclusive_scan(const A& values, const Operation& operation) {
    return detail::scan_runs_of(nullptr, values, operation, nullptr);
}

/// Element i is the fold of `start` and the elements before i. `operation` must be associative, and its
/// grouping is the same on every call with the same devices and split. The result may be assigned to the
/// input.
template <array_like A, class Operation>
[[nodiscard]] array<value_t<A>> exclusive_scan(const A& values, const detail::stored_t<value_t<A>>& start,
                                               const Operation& operation) {
    const value_t<A> first = start;
    return detail::scan_runs_of(nullptr, values, operation, &first);
}

/// Element i is the fold of the values up to and including i in its run of equal neighbouring keys.
/// `operation` must be associative, and its grouping is the same on every call with the same devices and
/// split.
template <detail::number_array K, array_like A, class Operation>
[[nodiscard]] array<value_t<A>> inclusive_scan_by_key(const K& keys, const A& values,
                                                      const Operation& operation) {
    return detail::scan_runs_of(detail::flat_graph_of(keys), values, operation, nullptr);
}

/// Element i is the fold of `start` and the values before i in its run of equal neighbouring keys.
/// `operation` must be associative, and its grouping is the same on every call with the same devices and
/// split.
template <detail::number_array K, array_like A, class Operation>
[[nodiscard]] array<value_t<A>> exclusive_scan_by_key(const K& keys, const A& values,
                                                      const detail::stored_t<value_t<A>>& start,
                                                      const Operation& operation) {
    const value_t<A> first = start;
    return detail::scan_runs_of(detail::flat_graph_of(keys), values, operation, &first);
}

/// Element i is the sum of the values up to and including i in its run of equal neighbouring keys, in the
/// type that `inclusive_scan` gives. Floating sums are the same on every call with the same devices and
/// split.
template <detail::number_array K, detail::summable_array A>
[[nodiscard]] auto inclusive_scan_by_key(const K& keys, const A& values) {
    return yoke::inclusive_scan_by_key(keys, cast<detail::scan_t<A>>(values), detail::addition{});
}

/// Element i is `start` plus the values before i in its run of equal neighbouring keys, in the type that
/// `inclusive_scan` gives. Floating sums are the same on every call with the same devices and split.
template <detail::number_array K, detail::summable_array A>
[[nodiscard]] auto exclusive_scan_by_key(const K& keys, const A& values,
                                         detail::stored_t<detail::scan_t<A>> start = {}) {
    return yoke::exclusive_scan_by_key(keys, cast<detail::scan_t<A>>(values), start, detail::addition{});
}

/// The first key of each run, and what its values come to.
template <class Key, class Value>
struct keyed_values {
    array<Key> keys;
    array<Value> values;
};

/// Folds the values of each run of equal neighbouring keys. `operation` must be associative, and its grouping
/// is the same on every call with the same devices and split. It waits to learn the number of runs, and
/// meanwhile takes at least as much memory again as its input.
template <detail::number_array K, array_like A, class Operation>
[[nodiscard]] keyed_values<value_t<K>, value_t<A>> reduce_by_key(const K& keys, const A& values,
                                                                 const Operation& operation) {
    auto [first_keys, totals] =
        detail::reduce_runs(detail::flat_graph_of(keys), detail::flat_graph_of(values),
                            detail::traced_associative<value_t<A>>(operation));
    return {detail::wrap<value_t<K>>(std::move(first_keys)), detail::wrap<value_t<A>>(std::move(totals))};
}

/// Folds the values of each run of keys of any type, where `equal(key, the next one)` joins two in a run.
/// `operation` must be associative, and its grouping is the same on every call with the same devices and
/// split. It waits to learn the number of runs.
template <array_like K, array_like A, class Operation, class Equal>
[[nodiscard]] keyed_values<value_t<K>, value_t<A>>
reduce_by_key(const K& keys, const A& values, const Operation& operation, const Equal& equal) {
    const array<bool> is_head =
        yoke::concatenate(constant(keys.size() == 0 ? 0 : 1, true), !detail::for_neighbours(keys, equal));
    // Numbers that wrap round still tell neighbouring runs apart.
    const array<std::uint32_t> run = yoke::inclusive_scan(cast<std::uint32_t>(is_head));
    return {yoke::copy_if(keys, is_head), yoke::reduce_by_key(run, values, operation).values};
}

/// Adds up the values of each run of equal neighbouring keys. Integer totals are 64-bit, and floating ones
/// are the same on every call with the same devices and split.
template <detail::number_array K, detail::summable_array A>
[[nodiscard]] auto reduce_by_key(const K& keys, const A& values) {
    return yoke::reduce_by_key(keys, detail::as_totals(values), detail::addition{});
}

/// The first key and the length of each run of equal neighbouring keys. Each NaN is a run of its own.
template <detail::number_array K>
[[nodiscard]] keyed_values<value_t<K>, std::uint64_t> run_length_encode(const K& keys) {
    return yoke::reduce_by_key(keys, expr<std::uint64_t>(1));
}

} // namespace yoke
