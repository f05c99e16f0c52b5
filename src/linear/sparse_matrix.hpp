#pragma once

#include "data/storage.hpp"

namespace yoke::detail {

/// The most entries, and the most rows, that a work-group takes through local memory.
inline constexpr std::size_t sparse_block_size = 1024;

/// Some whole rows of a sparse matrix, on one worker. They are cut into *blocks* of about equal work. A row
/// that is too long for one is cut into pieces, whose sums go to *slots* and are added afterwards.
struct sparse_shard {
    index_range rows;
    index_range columns; ///< From the least to the greatest index. Its indices count from the first of these.
    std::size_t entries = 0;
    std::size_t blocks = 0;
    std::size_t long_rows = 0;
    std::size_t slots = 0;

    /// A `uint4` for each block: its first row, its rows, and the range of its entries. A piece has its slot
    /// and no rows. Then one for each long row: the row, a counter, and the range of its slots.
    array_part table;
    array_part starts;
    array_part indices;
    array_part values;
};

class sparse_matrix {
public:
    team home;
    std::vector<worker_pin> pins;
    data_type type;
    std::size_t rows = 0;
    std::size_t columns = 0;
    std::vector<sparse_shard> shards; ///< They have all the rows in order, unless there are no entries.
};

} // namespace yoke::detail
