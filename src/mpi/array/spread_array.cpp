#include "base/fail.hpp"
#include "mpi/agreement.hpp"
#include "mpi/array/rank_source.hpp"
#include "mpi/messages.hpp"
#include "yoke/array/expr.hpp"
#include "yoke/mpi/untyped_array.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

/// Null for an array that has no cluster.
const rank_source* stored_source(const graph& stored) {
    return stored ? source_of(*stored) : nullptr;
}

void require_root(const mpi::cluster& ranks, int root) {
    if (root < 0 || root >= ranks.size())
        fail<argument_error>("the root is rank {}, but the ranks are 0 to {}", root, ranks.size() - 1);
}

/// Collective, and begins an operation. Where the pieces lie if this rank has `size()` elements.
rank_layout layout_of_pieces(const mpi::cluster& ranks, std::string_view call, data_type type,
                             const std::function<std::size_t()>& size) {
    std::string description = fmt::format("{} for {}\nthe weights", call, name_of(type));
    for (const double weight : ranks.weights()) description += fmt::format(" {}", weight);
    std::size_t own = 0;
    together(ranks.state().ranks, description, [&] { own = size(); });
    return layout_of_sizes(gather_on_all(ranks.state().ranks, own));
}

bool can_stay(const mpi::cluster& ranks, const rank_layout& layout) {
    return std::ranges::equal(layout, ranks.state().has_device,
                              [](index_range piece, bool has_device) { return piece.empty() || has_device; });
}

/// Collective. `held` has this rank's elements of the first layout, and `room()` gets those of the second.
void move_between_hosts(const mpi::cluster& ranks, data_type type, const rank_layout& from,
                        const rank_layout& to, const void* held, const std::function<void*()>& room) {
    const rank_layout has = in_bytes(from, size_of(type));
    const rank_layout wants = in_bytes(to, size_of(type));
    redistribute(ranks.state(), has, wants,
                 {static_cast<std::byte*>(const_cast<void*>(held)), has[ranks.rank()]},
                 [&] { return local_piece{static_cast<std::byte*>(room()), wants[ranks.rank()]}; });
}

graph store_from_hosts(const mpi::cluster& ranks, data_type type, const rank_layout& held,
                       const rank_layout& wanted, const void* mine) {
    const std::size_t count = wanted[ranks.rank()].size();
    host_bytes arrived;
    if (held != wanted) {
        move_between_hosts(ranks, type, held, wanted, mine,
                           [&] { return (arrived = room_for(count * size_of(type))).get(); });
        mine = arrived.get();
    }
    storage_ptr piece;
    on_own_team(ranks, [&] {
        if (count != 0) piece = array_from_host(team::current(), type, mine, count);
    });
    return stored_graph(ranks, type, wanted, std::move(piece));
}

} // namespace

graph spread_over(const mpi::cluster& ranks, graph values) {
    if (values->spread != nullptr) {
        if (&source_of(*values)->ranks.state() != &ranks.state())
            fail<argument_error>("spread: the elements are spread over another cluster already");
        return values;
    }
    const auto source = std::make_shared<rank_source>(ranks);
    source->recipe = std::move(values);
    return spread_node(source, source->recipe->type, element_count(source->recipe));
}

graph store_host_pieces(const mpi::cluster& ranks, data_type type, const void* mine, std::size_t size) {
    const rank_layout held = layout_of_pieces(ranks, "from_pieces on the host", type, [&] { return size; });
    const rank_layout wanted = can_stay(ranks, held) ? held : even_layout(ranks, held.back().end);
    return store_from_hosts(ranks, type, held, wanted, mine);
}

graph store_device_pieces(const mpi::cluster& ranks, graph mine) {
    const data_type type = mine->type;
    const rank_layout held = layout_of_pieces(ranks, "from_pieces on devices", type, [&] {
        if (mine->spread != nullptr)
            fail<argument_error>(
                "from_pieces takes one rank's elements, but these are spread already; pass their "
                "piece()");
        return element_count(mine);
    });
    if (held[ranks.rank()].empty()) mine = nullptr;
    if (can_stay(ranks, held)) {
        storage_ptr piece;
        on_own_team(ranks, [&] { piece = computed(std::move(mine)); });
        return stored_graph(ranks, type, held, std::move(piece));
    }
    host_bytes bytes;
    on_own_team(ranks, [&] { bytes = downloaded(mine); });
    return store_from_hosts(ranks, type, held, even_layout(ranks, held.back().end), bytes.get());
}

graph store_from_rank(const mpi::cluster& ranks, int root, data_type type, const void* all,
                      std::size_t size) {
    const rank_layout held = layout_of_pieces(ranks, fmt::format("from_rank {}", root), type, [&] {
        require_root(ranks, root);
        return ranks.rank() == root ? size : 0;
    });
    return store_from_hosts(ranks, type, held, even_layout(ranks, held.back().end), all);
}

graph store_on(const mpi::cluster& ranks, const graph& values) {
    return stored_in(ranks, "making an array", values, even_layout(ranks, element_count(values)));
}

void assign_spread(graph& stored, graph values) {
    const rank_source* const old = stored_source(stored);
    const data_type type = values->type;
    const bool has_cluster = values->spread != nullptr || old != nullptr;
    if (!has_cluster && values->extent.size.value_or(0) == 0) {
        stored = array_node(nullptr, type);
        return;
    }
    const mpi::cluster ranks = cluster_of(values->spread != nullptr || old == nullptr ? values : stored,
                                          "a yoke::mpi::array that has no cluster");
    if (!values->extent.size) { // Scalars take the size of the target.
        const std::size_t size = element_count(stored);
        values = values->op == operation::scalar
                     ? constant_node(values, size)
                     : operation_node(operation::choose, type, constant_node(graph_as<bool>(true), size),
                                      values, values);
    }
    const bool keeps_layout = values->spread == nullptr && values->extent.size == stored->extent.size;
    const rank_layout layout = keeps_layout ? old->layout : natural_layout(ranks, values);
    graph mine = own_part_of(ranks, "assignment", values, layout);
    values = nullptr; // It may own the old elements.

    const bool is_sole_owner = stored.use_count() == 1 && stored->view.source.use_count() == 1;
    storage_ptr piece;
    on_own_team(ranks, [&] {
        if (mine && is_sole_owner && &old->ranks.state() == &ranks.state() && old->layout == layout &&
            mine->extent.copy_of_home().value_or(team::current()) == team::current()) {
            storage_ptr& target = const_cast<rank_source*>(old)->piece;
            assign_array(target, std::move(mine));
            piece = target;
        } else {
            piece = computed(std::move(mine));
        }
    });
    stored = stored_graph(ranks, type, layout, std::move(piece));
}

void read_spread(const graph& stored, std::size_t first, std::size_t count, std::optional<int> root,
                 void* (*room)(void* holder, std::size_t count), void* holder) {
    const rank_source* const source = stored_source(stored);
    const std::size_t size = source != nullptr ? element_count(stored) : 0;
    const auto require_index = [&] {
        if (count != 0 && first >= size)
            fail<argument_error>("index {} is out of range for an array of {} elements", first, size);
    };
    if (source == nullptr) return require_index();
    const mpi::cluster& ranks = source->ranks;
    const std::string call = root ? fmt::format("reading on rank {}", *root) : "reading";
    together(ranks.state().ranks, call, [&] {
        if (root) require_root(ranks, *root);
        require_index();
    });

    const graph values = sliced(stored, first, first + count);
    const rank_layout held = natural_layout(ranks, values);
    const graph mine = own_part_of(ranks, "reading", values, held);
    rank_layout wanted(held.size(), {0, root ? 0 : count});
    if (root) wanted[*root] = {0, count};
    host_bytes bytes;
    on_own_team(ranks, [&] { bytes = downloaded(mine); });
    move_between_hosts(ranks, stored->type, held, wanted, bytes.get(),
                       [&] { return room(holder, wanted[ranks.rank()].size()); });
}

storage_ptr own_piece(const graph& stored) {
    const rank_source* const source = stored_source(stored);
    return source != nullptr ? source->piece : nullptr;
}

std::size_t own_piece_start(const graph& stored) {
    const rank_source* const source = stored_source(stored);
    return source != nullptr ? source->layout[source->ranks.rank()].begin : 0;
}

std::vector<std::size_t> shares_by_rank(const graph& stored) {
    std::vector<std::size_t> shares;
    if (const rank_source* const source = stored_source(stored))
        for (const index_range piece : source->layout) shares.push_back(piece.size());
    return shares;
}

void wait_for_spread(const graph& stored) {
    if (const rank_source* const source = stored_source(stored))
        together(source->ranks.state().ranks, "waiting for an array",
                 [&] { wait_for_array(source->piece.get()); });
}

} // namespace yoke::detail
