#pragma once

#include "algorithm/histogram/bin_edges.hpp"
#include "algorithm/sort/radix_sort.hpp"

#include <optional>

namespace yoke::detail {

/// How elements find their bins. count_bins.cl says what the members mean.
struct binning {
    std::size_t bins = 0;
    std::optional<key_order> order;
    std::uint64_t lowest = 0;
    std::size_t shift = 0;
    std::optional<floating_edges> edges;
    std::optional<scaled_edges> scaled;
};

/// Queues the counting of one piece, and gives the part that gets its 64-bit counts.
array_part queue_bin_counts(const fused_expression& fused, const expression_piece& piece,
                            const binning& rule);

} // namespace yoke::detail
