#pragma once

#include "base/sizes.hpp"
#include "discover/device_facts.hpp"

#include <cstddef>
#include <string_view>

namespace yoke::detail {

/// The size of a GPU-shaped kernel's work-group, and of the tile of elements that it takes.
struct tile_tuning {
    std::size_t warps = 8;
    std::size_t rows = 4;      ///< Loads that each work-item has in flight.
    std::size_t registers = 0; ///< A cap per work-item, so that more groups fit on a unit; 0 for none.

    std::size_t group_size() const { return warps * 32; }
};

/// The numbers that make the algorithms fast on one architecture. No integer result depends on them.
/// docs/tuning.md says what each one means.
struct tuning {
    std::size_t groups_per_unit = 8;
    std::size_t group_memory = 0;
    std::size_t sub_group = 0;

    std::size_t runs_per_unit = 4;
    std::size_t shortest_run = 16384;
    std::size_t cached_run = 32768;

    std::size_t look_back_bits = 5;
    std::size_t look_back_spacing = 1;
    std::size_t patience = 4096;
    std::size_t stalled_tiles = 0;
    std::size_t short_scan_tiles = 2;

    std::size_t small_sort = 256;
    std::size_t surveyed_sort = 1 << 20;
    std::size_t gathered_sort = 1 << 22;
    std::size_t sort_stage = 1 << 18;
    std::size_t short_sort_rows = 12;
    std::size_t least_sort_tiles = 1024;

    std::size_t short_merge_rows = 11;
    std::size_t middling_merge_rows = 19;
    std::size_t self_cutting_tiles = 6;
    std::size_t move_bin = 0;
    std::size_t partner_span = 8;

    tile_tuning reduce{.rows = 8};
    tile_tuning scan{.rows = 7}; ///< Also folds with an operator.
    tile_tuning copy_if{.rows = 8};
    tile_tuning runs{.rows = 7}; ///< All that is by key.
    tile_tuning histogram;
    tile_tuning merge{.rows = 15};
    tile_tuning binning{.rows = 2};    ///< Grouping the positions of a gather or scatter.
    tile_tuning indirect;              ///< Following them.
    tile_tuning sort{.rows = 20};      ///< Keys of up to 4 bytes.
    tile_tuning pairs{.rows = 16};     ///< Keys and values of up to 4 bytes each.
    tile_tuning wide_sort{.rows = 8};  ///< Keys of 8 bytes.
    tile_tuning wide_pairs{.rows = 8}; ///< Keys or values of 8 bytes.
};

/// What a GPU's work-group makes of a matrix product; see matmul_gpu.cl.
struct product_tile {
    std::size_t item_rows;
    std::size_t item_columns;
    std::size_t warps_down;
    std::size_t warps_across;
    std::size_t depth;
    std::size_t stages;    ///< Within 48 KiB. A card that cannot copy straight to local memory has two.
    double least_per_unit; ///< With fewer tiles for each compute unit, the next smaller one is faster.

    std::size_t rows() const { return warps_down * 8 * item_rows; }
    std::size_t columns() const { return warps_across * 4 * item_columns; }
};

/// The numbers that are the same on every device, and that YOKE_TUNING leaves alone.
namespace fixed_tuning {

inline constexpr std::size_t bits_per_selection_pass = 11; ///< Of a quantile or the like.
/// Up to so many elements for each work-item, one group makes a histogram sooner than several do.
inline constexpr std::size_t lone_histogram_steps = 16;
inline constexpr std::size_t most_middling_merge = 32; ///< In short tiles for each unit.
inline constexpr std::size_t cpu_insertion_run = 8; ///< Elements that a merge sort first sorts by insertion.
inline constexpr unsigned split_levels = 5;         ///< A group of `find_splits` takes 2^split_levels tiles.
inline constexpr std::size_t least_streamed_result =
    32 * mib; ///< No CPU's caches would keep a larger result.

/// A search reads ranges that grow by this factor, so an early find is cheap and a late one costs few round
/// trips.
inline constexpr std::size_t first_search = std::size_t{1} << 20;
inline constexpr std::size_t search_growth = 64;
inline constexpr std::size_t samples_per_round = std::size_t{1} << 16; ///< Of `partition_point`.

/// How a reduction along an axis reads its elements. A work-item has from the least to the most steps, by
/// whether work-items are few. The most bounds the rounding error too.
namespace cpu_lines {
inline constexpr unsigned vectors = 4;         ///< Of 16 bytes, in a step.
inline constexpr std::size_t least_steps = 16; ///< Also the most, where they lie far apart.
inline constexpr std::size_t most_steps = 64;
inline constexpr std::size_t least_items = 1 << 10;
inline constexpr std::size_t group_size = 32;
} // namespace cpu_lines

namespace gpu_lines {
inline constexpr std::size_t most_item_bytes = 32; ///< Of the totals that a work-item keeps for a vector.
inline constexpr std::size_t span_items = 32;      ///< Work-items side by side in a long row.
inline constexpr std::size_t most_steps = 64;
inline constexpr std::size_t vector_loads = 4; ///< That a work-item has in flight.
inline constexpr std::size_t single_loads = 8;
inline constexpr std::size_t least_items = 1 << 17; ///< So many are worth no further pass to make more.
inline constexpr std::size_t wanted_items = 1 << 19;
inline constexpr std::size_t group_size = 256;
inline constexpr std::size_t cached_bytes = 4 * mib; ///< Any card can read so much in narrow strips.
/// Up to this size for each compute unit, a further launch costs more than strips of that width in bytes. A
/// work-item then has the third size in flight, so many times in turn, if the expression is that short.
inline constexpr std::size_t most_bytes_in_strips = 384 * kib;
inline constexpr std::size_t narrowest_strip = 64;
inline constexpr std::size_t strip_bytes_in_flight = 128;
inline constexpr std::size_t most_strip_rounds = 8;
inline constexpr std::size_t most_strip_nodes = 8;
} // namespace gpu_lines

/// For elements of up to 4 bytes, of 8 and of 16, and for doubles on matrix units. They were timed on an
/// H200.
inline constexpr product_tile narrow_product_tiles[] = {
    {8, 8, 2, 4, 8, 4, 6}, {8, 8, 1, 4, 8, 4, 0.7}, {4, 4, 1, 2, 16, 3, 0}};
inline constexpr product_tile wide_product_tiles[] = {{4, 8, 2, 2, 8, 3, 1}, {2, 4, 2, 2, 8, 3, 0}};
inline constexpr product_tile widest_product_tiles[] = {{4, 4, 2, 2, 8, 3, 1}, {2, 4, 2, 2, 8, 3, 0}};
inline constexpr product_tile matrix_unit_tiles[] = {{8, 8, 1, 4, 8, 3, 0.7}, {2, 4, 2, 2, 16, 3, 0}};

/// A CPU's work-item in a matrix product keeps these rows and terms of the left operand in its second cache.
inline constexpr std::size_t product_strip_rows = 192;
inline constexpr std::size_t product_depth = 256;
/// A block of an operand that comes from another worker may be held twice, beside the other operand's and the
/// relay's.
inline constexpr std::size_t blocks_in_free_memory = 8;

inline constexpr std::size_t most_neighbour_steps = 8; ///< Of a group that makes adjacent differences.
inline constexpr std::size_t scatter_group_size = 256;
inline constexpr std::size_t idle_groups_per_unit = 32; ///< Of a kernel that may find nothing to do.
inline constexpr std::size_t least_claims = std::size_t{1} << 22; ///< Places that a scatter claims at a time.

/// A CPU's cores would fight over the cache lines of a `scatter_add` to this many bytes, so one does it
/// alone.
inline constexpr std::size_t most_crowded_target = 256 * kib;
inline constexpr std::size_t additions_in_turn = std::size_t{1} << 15; ///< For one launch of one work-item.

/// The positions of a gather or scatter are grouped in that many bins; a smaller array is mostly in the cache
/// as it is. Grouping costs as much as fetching a line for `least_miss_rate` of them, which a few samples
/// estimate.
inline constexpr std::size_t least_move_bin = 1024; ///< In bytes.
inline constexpr std::size_t least_bins = 8;
inline constexpr std::size_t most_bins = 256;
inline constexpr std::size_t memory_line = 64;
inline constexpr std::size_t line_samples = 4;
inline constexpr double least_miss_rate = 0.6;

/// As many warps as keep an exact sum's limbs within 20 KiB of local memory, and the loads to hide their
/// wait.
inline constexpr tile_tuning exact_float_sum{.warps = 4, .rows = 4};
inline constexpr tile_tuning exact_double_sum{.warps = 1, .rows = 8};

} // namespace fixed_tuning

/// For the device's kernels, with inline PTX or without.
tuning built_in_tuning(const device_facts& device, bool has_ptx);

/// Gives no group more than `most_items`, or than one warp.
void limit_groups(tuning& numbers, std::size_t most_items);

/// Applies changes written as in YOKE_TUNING: "scan.warps=16,scan.rows=8". Throws `argument_error` for an
/// unknown name or a value out of range.
void change_tuning(tuning& numbers, std::string_view changes);

} // namespace yoke::detail
