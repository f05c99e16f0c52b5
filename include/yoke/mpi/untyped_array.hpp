/// The compiled functions behind `mpi::array<T>`. Nothing here is meant to be called by users.
/// A `stored` graph is one that these functions returned, or else an array with no elements and no cluster.
#pragma once

#include "yoke/array/untyped_array.hpp"

#include <optional>
#include <vector>

namespace yoke::mpi {
class cluster;
}

namespace yoke::detail {

/// Marks an expression that all ranks have as one of which each computes a piece.
YOKE_API graph spread_over(const mpi::cluster& ranks, graph values);

YOKE_API graph store_host_pieces(const mpi::cluster& ranks, data_type type, const void* mine,
                                 std::size_t size);
YOKE_API graph store_device_pieces(const mpi::cluster& ranks, graph mine);
YOKE_API graph store_from_rank(const mpi::cluster& ranks, int root, data_type type, const void* all,
                               std::size_t size);

/// Computes `values` with the cluster's own shares.
YOKE_API graph store_on(const mpi::cluster& ranks, const graph& values);

/// `stored = values`.
YOKE_API void assign_spread(graph& stored, graph values);

/// Gives `root`, or else all ranks, the `count` elements from `first` on. `room` is called on those ranks.
YOKE_API void read_spread(const graph& stored, std::size_t first, std::size_t count, std::optional<int> root,
                          void* (*room)(void* holder, std::size_t count), void* holder);

YOKE_API storage_ptr own_piece(const graph& stored);
YOKE_API std::size_t own_piece_start(const graph& stored);
YOKE_API std::vector<std::size_t> shares_by_rank(const graph& stored);
YOKE_API void wait_for_spread(const graph& stored);

} // namespace yoke::detail
