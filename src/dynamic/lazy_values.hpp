/// What concerns all lazy values together: parts that they share, and the memory that they keep alive.
/// Nothing here changes a value, and no `contents` may be locked by a caller.
#pragma once

#include "dynamic/contents.hpp"

namespace yoke::dynamic {

/// Up to here a value is no dearer to compute again than to read: an array and two additions.
inline constexpr unsigned low_cost = 5;

/// From here on it is dearer than writing and reading it: a sine, or five arrays.
inline constexpr unsigned high_cost = 18;

/// The work for each element, in additions. It stops counting at `high_cost`.
unsigned cost_of(const detail::expression_node& values);

/// `values` for a kernel. Each costly part that something else still holds is computed first, and all lazy
/// values are given that result. `passing` is a part whose one other holder is about to go.
graph with_shared_parts_stored(graph values, const team& home, const detail::expression_node* passing);

/// Queues the computation of `values`, by way of that function.
detail::storage_ptr computed(const graph& values, const team& home);

/// Lets the lazy values that have `values` as a part read `result` instead.
void offer_result(const graph& values, const detail::storage_ptr& result);

/// Lists new lazy contents. If there are many, the oldest are computed.
void note_lazy(std::weak_ptr<contents> made);

/// After every few MiB, computes the lazy values that alone keep more memory alive than they would take.
void note_allocation(std::size_t bytes);

/// Computes the lazy values that read `target`, unless that would move more bytes than a copy of it.
void store_readers_of(const detail::storage& target);

} // namespace yoke::dynamic
