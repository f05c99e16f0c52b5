#include "yoke/algorithm/sort.hpp"
#include <cassert>

#include "algorithm/sort/sort_layout.hpp"
#include "algorithm/sort/splitters.hpp"
#include "array/assignment.hpp"
#include "data/storage_copies.hpp"
#include "yoke/algorithm/move.hpp"

#include <bit>

namespace yoke::detail {
namespace {

/// The keys, and then the values if there are any.
using sort_columns = std::vector<storage_ptr*>;

std::vector<sortable_part> sort_each_part(const key_order& order, const sort_columns& columns) {
    std::vector<sortable_part> parts;
    for (array_part& keys : (*columns.front())->parts_to_write()) {
        sortable_part part{&keys};
        if (columns.size() > 1) {
            storage& values = **columns.back();
            part.values = &values.parts_to_write()[parts.size()];
            part.value_size = values.element_size();
        }
        parts.push_back(part);
    }
    radix_sort(order, parts);
    return parts;
}

/// A copy of `from` in which part `i` has what lies between rows `i` and `i + 1` of `cuts` in every part.
storage_ptr exchange_between_cuts(const storage& from, const std::vector<std::vector<std::size_t>>& cuts) {
    auto result = std::make_shared<storage>(from.home(), from.type(), from.layout());
    for (std::size_t to = 0; to < from.parts().size(); ++to) {
        array_part& target = result->parts_to_write()[to];
        std::size_t next = target.range.begin;
        for (std::size_t source = 0; source < from.parts().size(); ++source) {
            const std::size_t base = from.parts()[source].range.begin;
            const index_range range{base + cuts[to][source], base + cuts[to + 1][source]};
            copy_elements(from, range, target, next);
            next += range.size();
        }
        assert(next == target.range.end);
    }
    return result;
}

void sort_at(const array_layout& layout, const key_order& order, const sort_columns& columns) {
    for (storage_ptr* column : columns) own_at(*column, layout);
    const std::vector<sortable_part> parts = sort_each_part(order, columns);
    if (parts.size() == 1) return;

    std::vector<std::size_t> boundaries;
    std::vector<std::size_t> sizes;
    for (const part_place& place : layout) {
        if (place.range.begin != 0) boundaries.push_back(place.range.begin);
        sizes.push_back(place.range.size());
    }
    std::vector<std::vector<std::size_t>> cuts = cuts_at(order, parts, boundaries);
    cuts.emplace(cuts.begin(), parts.size());
    cuts.push_back(sizes);

    // Keys and values change together, so that they still belong to each other if a step throws.
    std::vector<storage_ptr> exchanged;
    exchanged.reserve(columns.size());
    for (const storage_ptr* column : columns) exchanged.push_back(exchange_between_cuts(**column, cuts));
    for (std::size_t i = 0; i < columns.size(); ++i) *columns[i] = std::move(exchanged[i]);
    sort_each_part(order, columns);
}

} // namespace

void require_like_extents(const storage_ptr& keys, const storage_ptr& values) {
    const auto extent_of = [](const storage_ptr& column) {
        return column ? expression_extent{column->size(), column->home()} : expression_extent{0};
    };
    extent_of(keys).merge(extent_of(values));
}

void sort_arrays(storage_ptr& keys, storage_ptr* values, sort_order direction) {
    sort_columns columns{&keys};
    if (values != nullptr && values != &keys) {
        require_like_extents(keys, *values);
        columns.push_back(values);
    }
    if (array_size(keys.get()) < 2) return;
    const std::size_t value_size = (*columns.back())->element_size();
    if (value_size > 8 || !std::has_single_bit(value_size)) {
        storage_ptr sorted = keys; // Neither array changes until both can.
        storage_ptr positions = evaluate(index_node(&keys->home(), keys->size()));
        sort_arrays(sorted, &positions, direction);
        *values = evaluate(
            looked_up(array_node(*values, (*values)->type()), array_node(positions, scalar_type::i64)));
        keys = std::move(sorted);
        return;
    }

    std::vector<std::size_t> sizes;
    std::vector<array_layout> homes;
    for (const storage_ptr* column : columns) {
        sizes.push_back((*column)->element_size());
        homes.push_back((*column)->layout());
    }
    sort_at(layout_to_sort_at(homes.front(), sizes), {keys->type(), direction}, columns);
    for (std::size_t i = 0; i < columns.size(); ++i) send_home(*columns[i], homes[i]);
}

} // namespace yoke::detail
