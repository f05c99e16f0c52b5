/// Histograms. They read their input once and only queue work. Counts are exact and the same on any team.
/// No elements give zeros. They throw `argument_error` unless there are from 1 to 2^30 bins.
#pragma once

#include "yoke/array/array.hpp"
#include "yoke/array/operators.hpp"

namespace yoke {
namespace detail {

YOKE_API array<std::uint64_t> count_in_bins(graph bin_of_each, std::size_t bins);

/// The bin of each of `values`, or `bins` if it has none. The first is for floating ones.
YOKE_API graph even_bins(const graph& values, std::size_t bins, double low, double high);
YOKE_API graph even_bins(const graph& values, std::size_t bins, std::int64_t low, std::int64_t high);

template <class A>
using bin_edge_t = std::conditional_t<std::is_floating_point_v<value_t<A>>, double, std::int64_t>;

} // namespace detail

/// How often each integer from 0 to `bins - 1` occurs. Others are not counted.
template <array_like A>
    requires std::is_integral_v<value_t<A>>
[[nodiscard]] array<std::uint64_t> histogram(const A& bin_of_each, std::size_t bins) {
    return detail::count_in_bins(detail::graph_of(bin_of_each), bins);
}

/// How many elements lie in each of `bins` equal parts of [low, high). Others, and NaNs, are not counted.
/// Integers find their bin exactly; a floating value within rounding of an inner edge may go to either side.
template <detail::number_array A>
[[nodiscard]] array<std::uint64_t> histogram(const A& values, std::size_t bins, detail::bin_edge_t<A> low,
                                             detail::bin_edge_t<A> high) {
    return detail::count_in_bins(detail::even_bins(detail::graph_of(values), bins, low, high), bins);
}

} // namespace yoke
