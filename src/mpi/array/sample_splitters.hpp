#pragma once

#include "mpi/array/rank_layout.hpp"
#include "yoke/algorithm/sort.hpp"
#include "yoke/mpi/cluster.hpp"

namespace yoke::detail {

/// One rank's keys on the host, as `sort` has left them.
struct sorted_keys {
    const std::byte* bytes = nullptr;
    scalar_type type = scalar_type::opaque;
    sort_order direction = ascending;
};

/// Collective. For each rank, which of this rank's keys belong to its range of `layout` once all are sorted.
/// Of equal keys, those of earlier ranks come first, so the cuts are exact whatever the keys are.
std::vector<index_range> keys_by_rank(const mpi::cluster& ranks, const rank_layout& layout,
                                      const sorted_keys& keys);

} // namespace yoke::detail
