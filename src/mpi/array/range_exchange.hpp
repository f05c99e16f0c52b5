/// Moving ranges of elements between ranks. All of this is collective.
#pragma once

#include "mpi/array/rank_source.hpp"

#include <memory>

namespace yoke::detail {

/// Who has which elements, and who is to get which. Every element that is wanted is held by one rank.
struct range_moves {
    const rank_layout& held;
    const rank_layout& wanted;
};

/// Memory that is not cleared first.
using host_bytes = std::unique_ptr<std::byte[]>;
inline host_bytes room_for(std::size_t bytes) {
    return std::make_unique_for_overwrite<std::byte[]>(bytes);
}

/// `held` has this rank's elements, and `wanted` gets those that it wants.
void move_between_hosts(const mpi::cluster& ranks, std::size_t element_size, range_moves moves,
                        const void* held, void* wanted);

/// Storage with the elements that this rank wants; null for none. `own` gives a graph for any range that it
/// holds. Only those that change ranks pass through the hosts.
storage_ptr move_between_devices(const mpi::cluster& ranks, data_type type, range_moves moves,
                                 const std::function<graph(index_range)>& own);

/// Not collective. Copies the elements of an ordinary graph to the host. Null has none.
host_bytes downloaded(const graph& values);

} // namespace yoke::detail
