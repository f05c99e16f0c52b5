#pragma once

#include "support/teams.hpp"
#include "yoke/mpi/cluster.hpp"

#include <optional>
#include <span>

namespace yoke::test {

inline int world_rank() {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

inline int world_size() {
    int size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

/// All ranks, however few cores there are: even ones with one worker, and odd ones with two.
inline mpi::cluster full_cluster() {
    return {MPI_COMM_WORLD, best_workers(1 + world_rank() % 2)};
}

/// The same, but rank `idle` has no device, unless it is the only one.
inline mpi::cluster cluster_without(int idle) {
    if (world_rank() == idle && world_size() > 1) return {MPI_COMM_WORLD, std::nullopt};
    return full_cluster();
}

template <class T>
std::vector<T> part_of(const std::vector<T>& all, mpi::slice part) {
    const auto own = std::span(all).subspan(part.begin, part.size());
    return {own.begin(), own.end()};
}

} // namespace yoke::test
