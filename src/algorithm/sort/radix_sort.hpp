#pragma once

#include "algorithm/device/shaped_program.hpp"
#include "yoke/algorithm/sort.hpp"

namespace yoke::detail {

/// The order of keys of one type, in the terms of key_order.cl.
struct key_order {
    scalar_type type;
    sort_order direction;

    std::size_t bits() const { return 8 * size_of(type); }
    std::uint64_t highest() const { return ~std::uint64_t{0} >> (64 - bits()); }
    std::uint64_t flip() const;

    /// The macros that key_order.cl asks for.
    void define_in(program_recipe& recipe) const;
};

/// Keys in one allocation, and perhaps as many values in another on the same worker. Neither has padding.
struct sortable_part {
    array_part* keys = nullptr;
    array_part* values = nullptr;
    std::size_t value_size = 0; ///< 1, 2, 4 or 8; 0 without values.
};

/// Queues a stable sort of each part. It may wait for a first look at the keys, and skips what
/// that shows to be needless. A part takes one more copy of its data as scratch space; without that it throws
/// `out_of_memory`, and still holds all its elements.
void radix_sort(const key_order& order, std::span<const sortable_part> parts);

/// For each of `probes`, which are numbers as from `order_of`, how many keys of a sorted part come before it.
std::vector<std::uint64_t> count_keys_before(const key_order& order, const sortable_part& part,
                                             std::vector<std::uint64_t> probes);

} // namespace yoke::detail
