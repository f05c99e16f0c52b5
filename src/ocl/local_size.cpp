#include "ocl/local_size.hpp"

#include "base/sizes.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace yoke::detail {
namespace {

/// A group's size in one dimension, and by how much that multiplies its speed.
struct group_side {
    std::size_t size = 1;
    double gain = 1;
};

double quotient(std::size_t a, std::size_t b) {
    return static_cast<double>(a) / static_cast<double>(b);
}

/// What is left of the speed by a group's shape. Short rows waste parts of memory transactions, unless they
/// are the grid's own and so follow one another. A flat group shares few of its neighbours in the caches.
/// The numbers fit a five-point stencil on an H200 and on PoCL.
double shape_factor(unsigned dimension, std::size_t side, std::size_t items) {
    constexpr std::size_t ample_row = 64;
    if (dimension == 0) {
        const std::size_t row = side >= items ? ample_row : std::min(side, ample_row);
        return quotient(row, row + 1);
    }
    return dimension == 2 || side >= 4 ? 1 : side > 1 ? 0.985 : 0.97;
}

/// The sides worth trying in one dimension, in rising order and starting with 1.
std::vector<group_side> sides_to_try(unsigned dimension, std::size_t items, std::size_t most,
                                     std::size_t multiple, ocl::size_fit fit) {
    std::vector<group_side> sides;
    for (std::size_t side = 1; side <= std::clamp<std::size_t>(items + items / 8, 1, most); ++side) {
        const std::size_t rest = items % side;
        const std::size_t added = rest == 0 ? 0 : side - rest;
        if (added > 0 && (fit == ocl::size_fit::exact || added > items / 8 ||
                          (!std::has_single_bit(side) && side % multiple != 0)))
            continue;
        sides.push_back({side, static_cast<double>(side) * quotient(items, items + added) *
                                   shape_factor(dimension, side, items)});
    }
    return sides;
}

} // namespace

/// A light kernel takes its time by the number of groups, up to `ample_group` items in each. A heavy one pays
/// for the idle part of each group's last batch, which therefore counts twice.
local_size_choice choose_local_size(const ocl::extent& items, const local_size_limits& limits,
                                    ocl::size_fit fit) {
    const std::size_t multiple = std::max<std::size_t>(limits.multiple, 1);
    const std::size_t budget = std::clamp<std::size_t>(limits.max_size, 1, std::max(ample_group, multiple));
    std::array<std::vector<group_side>, 3> sides{{{{1, 1}}, {{1, 1}}, {{1, 1}}}};
    for (unsigned d = 0; d < items.rank; ++d)
        sides[d] =
            sides_to_try(d, items[d], std::clamp<std::size_t>(limits.max_items[d], 1, budget), multiple, fit);

    std::array<std::size_t, 3> best{1, 1, 1};
    std::pair best_merit(false, 0.0);
    for (const group_side& x : sides[0]) {
        for (const group_side& y : sides[1]) {
            for (const group_side& z : sides[2]) {
                const std::size_t size = x.size * y.size * z.size;
                if (size > budget) break;
                const double busy = quotient(size, round_up(size, multiple));
                const std::pair merit(limits.puts_whole_batches_first && size % multiple == 0,
                                      x.gain * y.gain * z.gain * busy * busy);
                // Of equals, the later has the longer rows.
                if (merit < best_merit) continue;
                best_merit = merit;
                best = {x.size, y.size, z.size};
            }
        }
    }
    ocl::extent local = items;
    std::copy_n(best.begin(), items.rank, local.values.begin());
    return {local, best_merit.second};
}

} // namespace yoke::detail
