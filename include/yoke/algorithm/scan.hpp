/// Prefix sums. Each queues its work and returns an array that lies where its input does.
///
/// The sums have the type of the elements, and integers wrap round: scan `cast<std::int64_t>(x)` for more
/// room, which costs no extra pass. Truth values are counted in 64 bits, and vectors are added component by
/// component. Floating sums have the small error of pairwise summation. Their grouping depends only on the
/// devices and the split, so they repeat from call to call. A NaN spreads to all later sums. No elements give
/// no elements.
#pragma once

#include "yoke/algorithm/reduce.hpp"
#include "yoke/array/array.hpp"

namespace yoke {
namespace detail {

/// An inclusive scan if `exclusive_start`, which points to an element, is null.
YOKE_API storage_ptr prefix_sums(graph values, const void* exclusive_start);

template <class A>
using scan_t = std::conditional_t<std::is_same_v<value_t<A>, bool>, std::uint64_t, value_t<A>>;

} // namespace detail

/// Element i is the sum of the elements up to and including i. Integers wrap round. The result may be
/// assigned to the input.
template <detail::summable_array A>
[[nodiscard]] array<detail::scan_t<A>> inclusive_scan(const A& values) {
    using sum = detail::scan_t<A>;
    return detail::wrap<sum>(detail::prefix_sums(detail::flat_graph_as<sum>(values), nullptr));
}

/// Element i is `start`, converted to the type of the sums, plus the elements before i. Integers wrap round.
/// The result may be assigned to the input.
template <detail::summable_array A, class Start = detail::scan_t<A>>
    requires std::is_convertible_v<const Start&, detail::scan_t<A>>
[[nodiscard]] array<detail::scan_t<A>> exclusive_scan(const A& values, const Start& start = {}) {
    using sum = detail::scan_t<A>;
    const auto first = detail::converted<sum>(start);
    return detail::wrap<sum>(detail::prefix_sums(detail::flat_graph_as<sum>(values), &first));
}

} // namespace yoke
