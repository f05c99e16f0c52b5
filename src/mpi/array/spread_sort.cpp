#include "base/fail.hpp"
#include "mpi/array/rank_source.hpp"
#include "mpi/array/sample_splitters.hpp"
#include "mpi/messages.hpp"
#include "yoke/mpi/algorithm.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

/// One rank's keys, or its values.
struct sort_column {
    graph* stored = nullptr;
    data_type type;
    storage_ptr piece;
    host_bytes bytes;
};

void sort_pieces(std::vector<sort_column>& columns, sort_order direction) {
    sort_arrays(columns.front().piece, columns.size() > 1 ? &columns.back().piece : nullptr, direction);
}

/// Sends each rank its keys. They arrive in the order of the ranks, which keeps the sort stable.
void send_to_new_ranks(const mpi::cluster& ranks, const std::vector<index_range>& leaving,
                       std::vector<sort_column>& columns) {
    std::vector<std::size_t> counts;
    counts.reserve(leaving.size());
    for (const index_range range : leaving) counts.push_back(range.size());
    const rank_layout arriving = layout_of_sizes(all_to_all(ranks.state().ranks, counts));
    for (sort_column& column : columns) {
        const std::size_t size = size_of(column.type);
        host_bytes arrived;
        ranks.together([&] { arrived = room_for(arriving.back().end * size); });
        std::vector<std::span<const std::byte>> from;
        std::vector<std::span<std::byte>> into;
        for (std::size_t rank = 0; rank < leaving.size(); ++rank) {
            from.emplace_back(column.bytes.get() + leaving[rank].begin * size, leaving[rank].size() * size);
            into.emplace_back(arrived.get() + arriving[rank].begin * size, arriving[rank].size() * size);
        }
        all_to_all(ranks.state().ranks, from, into);
        column.bytes = std::move(arrived);
    }
}

void sort_across_ranks(const mpi::cluster& ranks, const rank_layout& layout,
                       std::vector<sort_column>& columns, sort_order direction) {
    const std::size_t count = layout[ranks.rank()].size();
    on_own_team(ranks, [&] {
        for (sort_column& column : columns)
            if (count != 0) column.bytes = downloaded(array_node(std::move(column.piece), column.type));
    });
    const sort_column& keys = columns.front();
    send_to_new_ranks(ranks, keys_by_rank(ranks, layout, {keys.bytes.get(), keys.type, direction}), columns);
    on_own_team(ranks, [&] {
        if (count == 0) return;
        for (sort_column& column : columns) {
            column.piece = array_from_host(team::current(), column.type, column.bytes.get(), count);
            column.bytes = nullptr;
        }
        sort_pieces(columns, direction);
    });
}

} // namespace

void sort_spread(graph& keys, graph* values, sort_order direction) {
    const auto size_of_array = [](const graph& stored) { return stored ? element_count(stored) : 0; };
    const std::size_t size = size_of_array(keys);
    if (values != nullptr && size_of_array(*values) != size)
        fail<argument_error>("operands differ in size: {} and {} elements", size, size_of_array(*values));
    if (size == 0) return;
    const mpi::cluster ranks = cluster_of(keys, "a sort over ranks");
    const rank_layout layout = source_of(*keys)->layout;
    const std::string call = fmt::format("{} {}", direction == ascending ? "ascending" : "descending",
                                         values != nullptr ? "sort_by_key" : "sort");

    std::vector<sort_column> columns;
    columns.push_back({&keys, keys->type});
    if (values != nullptr && values != &keys) columns.push_back({values, (*values)->type});
    for (sort_column& column : columns) {
        graph mine = own_part_of(ranks, call, *column.stored, layout);
        on_own_team(ranks, [&] { column.piece = computed(std::move(mine)); });
    }
    on_own_team(ranks, [&] { sort_pieces(columns, direction); });
    if (std::ranges::none_of(layout, [&](index_range piece) { return piece.size() == size; }))
        sort_across_ranks(ranks, layout, columns, direction);
    for (sort_column& column : columns)
        *column.stored = stored_graph(ranks, column.type, layout, std::move(column.piece));
}

} // namespace yoke::detail
