#pragma once

#include "algorithm/sort/radix_sort.hpp"

namespace yoke::detail {

/// The kernels that sort a part.
struct sort_program : shaped_program {
    sort_program(const key_order& order, const sortable_part& part);

    /// Whether the keys follow from the counts of one pass.
    bool spells_out;

    std::size_t digit_bits() const;
    std::size_t digits() const { return std::size_t{1} << digit_bits(); }
    std::size_t tile_size() const { return group_size() * tile.rows; }
};

} // namespace yoke::detail
