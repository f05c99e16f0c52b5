#pragma once

#include "array/spread_source.hpp"
#include "mpi/array/rank_layout.hpp"
#include "mpi/cluster_state.hpp"
#include "yoke/array/untyped_array.hpp"

#include <string_view>

namespace yoke::detail {

/// What the leaf of a spread expression reads: elements of which each rank stores a piece, or else a `recipe`
/// from which any rank can compute any of them.
struct rank_source final : spread_source {
    explicit rank_source(const mpi::cluster& home) : ranks(home) {}

    std::vector<std::byte> ask_each_piece(const char* call, const graph& values, std::size_t answer_size,
                                          const piece_task& task) const override;

    mpi::cluster ranks;
    graph recipe;
    rank_layout layout;
    storage_ptr piece; ///< This rank's. Null if it is empty.
};

/// That of a leaf, or of the first such leaf of an expression. Null if `values` is not spread.
inline const rank_source* source_of(const expression_node& values) {
    return static_cast<const rank_source*>(values.spread);
}

/// The cluster of a spread expression. Throws `argument_error`, naming the `call`, for any other.
const mpi::cluster& cluster_of(const graph& values, const char* call);

graph stored_graph(const mpi::cluster& ranks, data_type type, rank_layout layout, storage_ptr piece);

/// The cluster's own shares of `size` elements.
rank_layout even_layout(const mpi::cluster& ranks, std::size_t size);

/// The ranges of `values` in which its first stored operand need not travel.
rank_layout natural_layout(const mpi::cluster& ranks, const graph& values);

/// Collective. An ordinary graph for the elements of `values` that `layout` gives this rank, with whatever it
/// reads of other ranks fetched. Null if there are none. A rank with no device must be given none. It
/// first checks that all ranks make the same `call` on the same elements, so an operation may begin with it.
graph own_part_of(const mpi::cluster& ranks, std::string_view call, const graph& values,
                  const rank_layout& layout);

/// Collective. Runs `step` with this rank's team current. If it throws on any rank, this does on all.
void on_own_team(const mpi::cluster& ranks, const std::function<void()>& step);

/// Queues an ordinary graph for `team::current()`. Null gives null.
storage_ptr computed(graph values);

/// Memory that is not cleared first.
using host_bytes = std::unique_ptr<std::byte[]>;
inline host_bytes room_for(std::size_t bytes) {
    return std::make_unique_for_overwrite<std::byte[]>(bytes);
}

/// Copies the elements of an ordinary graph to the host. Null has none.
host_bytes downloaded(const graph& values);

/// Collective. Computes `values` in that layout, and returns them as a stored graph.
graph stored_in(const mpi::cluster& ranks, std::string_view call, const graph& values,
                const rank_layout& layout);

} // namespace yoke::detail
