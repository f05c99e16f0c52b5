#pragma once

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

/// The numbers that make the algorithms fast on one architecture. No result depends on them.
struct tuning {
    static constexpr std::size_t least_move_bin = 1024; ///< With less, positions are not grouped.

    std::size_t groups_per_unit = 8; ///< For GPU-shaped kernels whose groups loop over the input.
    std::size_t runs_per_unit = 4;   ///< For CPU-shaped kernels, whose work-items each take one run.
    std::size_t shortest_run = 16384;
    std::size_t small_sort = 256;        ///< Up to this many keys are sorted by counting the smaller ones.
    std::size_t gathered_sort = 1 << 22; ///< More keys on several cards are sorted in place; with 0, all are.
    std::size_t sort_stage = 24576;      ///< Bytes of local memory through which a tile's keys pass.
    std::size_t look_back_spacing = 1;   ///< Words from one tile's published sum to the next.
    std::size_t move_bin = 0;            ///< Bytes of an array that a gather or scatter keeps in the cache.
    std::size_t partner_span = 8;        ///< Neighbours for which a GPU's work-item looks in another set.
    tile_tuning reduce;
    tile_tuning scan;
    tile_tuning copy_if;
    tile_tuning runs; ///< Scans with an operator, and all that is by key.
    tile_tuning histogram;
    tile_tuning merge{.rows = 15};
    tile_tuning binning{.rows = 2};    ///< Grouping the positions of a gather or scatter.
    tile_tuning indirect;              ///< Following them.
    tile_tuning sort{.rows = 12};      ///< Keys of up to 4 bytes.
    tile_tuning pairs{.rows = 12};     ///< Keys and values of up to 4 bytes each.
    tile_tuning wide_sort{.rows = 6};  ///< Keys of 8 bytes.
    tile_tuning wide_pairs{.rows = 6}; ///< Keys or values of 8 bytes.
};

/// The row of the table for kernels with inline PTX on this compute capability, or with 0 the row for all
/// other kernels.
tuning built_in_tuning(unsigned compute_capability);

/// Applies changes written as in YOKE_TUNING: "scan.warps=16,scan.rows=8". Throws `argument_error` for an
/// unknown name or a value out of range.
void change_tuning(tuning& numbers, std::string_view changes);

} // namespace yoke::detail
