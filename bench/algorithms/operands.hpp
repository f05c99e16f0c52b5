/// The inputs of a cell of the sweep. nvcc compiles this header too, so it says only how a recipe is
/// followed: cells.cpp chooses the recipes.
#pragma once

#include "algorithms/trial.hpp"

#include <type_traits>

namespace yoke::bench {

YOKE_EVERYWHERE inline std::uint32_t hashed(std::uint64_t index, std::uint32_t salt) {
    std::uint32_t bits = static_cast<std::uint32_t>(index) + salt * 0x9e3779b9U;
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return bits ^ bits >> 16;
}

/// Whole numbers as a function of the index. Every kind of data follows the one formula, so that one kernel
/// makes all inputs of a type. The defaults give 64 random bits.
struct recipe {
    std::size_t size = 0;
    std::uint32_t salt = 1;

    // Neighbours with the same run number have the same value.
    std::uint64_t first = 0;      ///< Added to the index.
    std::uint32_t run_jitter = 0; ///< A mask for the random distance by which the ends of runs move.
    std::uint32_t run_shift = 0;  ///< Runs have 2 to this power elements,
    std::uint32_t run_skew = 0;   ///< or to a power that is larger by less than this.

    std::uint64_t step = 0;           ///< The rise from one run to the next.
    std::uint64_t noise = UINT64_MAX; ///< A mask for the random bits that are added.
    std::uint32_t shift = 0;          ///< So many low bits are dropped,
    std::uint32_t skew = 0;           ///< and a random number more, which is less than this.
    std::uint64_t set_bits = 0;
    std::uint64_t offset = 0; ///< Subtracted at the end.

    YOKE_EVERYWHERE std::int64_t at(std::uint64_t index) const {
        index += first;
        const std::uint64_t run = (index + (hashed(index >> 4, salt) & run_jitter)) >>
                                  (run_shift + ((hashed(index >> 12, salt) & 0xffffU) * run_skew >> 16));
        const std::uint32_t low = hashed(run, salt + 100);
        const std::uint64_t bits = run * step + ((std::uint64_t{hashed(run, salt)} << 32 | low) & noise);
        return static_cast<std::int64_t>((bits >> (shift + ((low & 0xffffU) * skew >> 16)) | set_bits) -
                                         offset);
    }
};

/// An algorithm takes as many of the arrays as it needs. Where it has keys, they are `a`.
struct operands {
    recipe a, b, c;
    std::uint64_t limit = 0; ///< A selection takes what is less, and a histogram spans 0 to this.
    std::size_t columns = 0; ///< Of the matrix `a`, for row sums.
};

inline constexpr int histogram_bins = 256;

/// "sort with a comparison" orders integers by their bits after an exclusive or with this, and floating
/// numbers by magnitude.
inline constexpr std::uint8_t comparison_mask = 5;

/// The type of yoke's sums.
template <class T>
using total_of = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;

/// Adds the tasks "ALGORITHM/TYPE/DATA", for each kind of data that the algorithm is timed on.
void add_cells(task_list& tasks, const std::string& algorithm, const std::string& type,
               const std::function<trial(const operands&)>& set_up);

/// Calls `visit(T{}, name)` for each element type of the sweep.
template <class Visit>
void for_each_type(const Visit& visit) {
    visit(std::uint8_t{}, "u8");
    visit(std::uint16_t{}, "u16");
    visit(std::uint32_t{}, "u32");
    visit(std::uint64_t{}, "u64");
    visit(float{}, "f32");
    visit(double{}, "f64");
}

} // namespace yoke::bench
