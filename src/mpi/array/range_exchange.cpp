#include "mpi/array/range_exchange.hpp"

#include "mpi/messages.hpp"

namespace yoke::detail {
namespace {

/// Where each rank's elements for this one go, given the place of any that it wants.
template <class Place>
std::vector<std::span<std::byte>> arrivals(std::size_t me, std::size_t element_size, range_moves moves,
                                           const Place& place_of) {
    std::vector<std::span<std::byte>> into(moves.held.size());
    for (std::size_t rank = 0; rank < into.size(); ++rank)
        if (const index_range range = intersection(moves.held[rank], moves.wanted[me]); !range.empty())
            into[rank] = {place_of(range), range.size() * element_size};
    return into;
}

} // namespace

host_bytes downloaded(const graph& values) {
    if (!values) return nullptr;
    const std::size_t count = element_count(values);
    host_bytes bytes = room_for(count * size_of(values->type));
    if (values->is_plain_array())
        read_elements(values->view.values.get(), values->view.first, count, bytes.get());
    else
        read_elements(computed(values).get(), 0, count, bytes.get());
    return bytes;
}

void move_between_hosts(const mpi::cluster& ranks, std::size_t element_size, range_moves moves,
                        const void* held, void* wanted) {
    const std::size_t me = ranks.rank();
    std::vector<std::span<const std::byte>> from(moves.held.size());
    for (std::size_t rank = 0; rank < from.size(); ++rank)
        if (const index_range range = intersection(moves.held[me], moves.wanted[rank]); !range.empty())
            from[rank] = {static_cast<const std::byte*>(held) +
                              (range.begin - moves.held[me].begin) * element_size,
                          range.size() * element_size};
    all_to_all(ranks.state().ranks, from, arrivals(me, element_size, moves, [&](index_range range) {
                   return static_cast<std::byte*>(wanted) +
                          (range.begin - moves.wanted[me].begin) * element_size;
               }));
}

storage_ptr move_between_devices(const mpi::cluster& ranks, data_type type, range_moves moves,
                                 const std::function<graph(index_range)>& own) {
    const std::size_t me = ranks.rank();
    const std::size_t element_size = size_of(type);
    const index_range wanted = moves.wanted[me];
    const index_range kept = intersection(moves.held[me], wanted);
    // What arrives lies before and after what is kept, and is packed together.
    const std::size_t before = kept.empty() ? wanted.size() : kept.begin - wanted.begin;
    const std::size_t after = wanted.size() - before - kept.size();

    host_bytes arrived;
    std::vector<host_bytes> leaving(moves.held.size());
    std::vector<std::span<const std::byte>> from(leaving.size());
    on_own_team(ranks, [&] {
        arrived = room_for((before + after) * element_size);
        for (std::size_t rank = 0; rank < from.size(); ++rank) {
            const index_range range = intersection(moves.held[me], moves.wanted[rank]);
            if (rank == me || range.empty()) continue;
            leaving[rank] = downloaded(own(range));
            from[rank] = {leaving[rank].get(), range.size() * element_size};
        }
    });
    std::vector<std::span<std::byte>> into = arrivals(me, element_size, moves, [&](index_range range) {
        const std::size_t offset = range.begin - wanted.begin;
        return arrived.get() + (offset > before ? offset - kept.size() : offset) * element_size;
    });
    into[me] = {};
    all_to_all(ranks.state().ranks, from, into);
    leaving.clear();

    storage_ptr result;
    on_own_team(ranks, [&] {
        if (wanted.empty()) return;
        if (kept.empty()) {
            result = array_from_host(team::current(), type, arrived.get(), before);
        } else if (kept == wanted) {
            result = computed(own(kept));
        } else {
            const std::string zero(element_size, '\0');
            result = filled_array(team::current(), wanted.size(), scalar_node(type, zero.data()));
            assign_elements(result, before, own(kept));
            write_elements(result, 0, before, arrived.get());
            write_elements(result, before + kept.size(), after, arrived.get() + before * element_size);
        }
    });
    return result;
}

} // namespace yoke::detail
