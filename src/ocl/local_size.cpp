#include "ocl/local_size.hpp"

#include "base/sizes.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace yoke::detail {
namespace {

/// Larger groups seldom run faster, and leave fewer of them to spread over the compute units.
constexpr std::size_t ample_group = 256;

/// The sizes worth trying in one dimension, in rising order and starting with 1.
std::vector<std::size_t> sides_to_try(std::size_t items, std::size_t most, std::size_t multiple,
                                      ocl::size_fit fit) {
    std::vector<std::size_t> sides;
    for (std::size_t side = 1; side <= most; ++side) {
        const bool is_round = std::has_single_bit(side) || side % multiple == 0;
        const bool wastes_little = round_up(items, side) - items <= items / 8;
        if (items % side == 0 || (fit == ocl::size_fit::round_up && is_round && wastes_little))
            sides.push_back(side);
    }
    return sides;
}

/// Larger is better: first groups of whole batches, then their size, then rows that fill a
/// batch, then squareness, which keeps a group's pixels close together.
auto merit(const std::array<std::size_t, 3>& local, std::size_t multiple) {
    const std::size_t size = local[0] * local[1] * local[2];
    return std::tuple(size % multiple == 0, size, std::min(local[0], multiple), local[0] * local[1],
                      std::min(local[0], local[1]));
}

} // namespace

ocl::extent choose_local_size(const ocl::extent& items, const local_size_limits& limits, ocl::size_fit fit) {
    const std::size_t multiple = std::max<std::size_t>(limits.multiple, 1);
    const std::size_t budget = std::min(limits.max_size, std::max(ample_group, multiple));
    std::array<std::vector<std::size_t>, 3> sides{{{1}, {1}, {1}}};
    for (unsigned d = 0; d < items.rank; ++d)
        sides[d] = sides_to_try(items[d], std::min(budget, limits.max_items[d]), multiple, fit);

    std::array<std::size_t, 3> best{1, 1, 1};
    for (const std::size_t x : sides[0]) {
        for (const std::size_t y : sides[1]) {
            if (x * y > budget) break;
            for (const std::size_t z : sides[2]) {
                if (x * y * z > budget) break;
                if (merit({x, y, z}, multiple) > merit(best, multiple)) best = {x, y, z};
            }
        }
    }
    ocl::extent local = items;
    std::copy_n(best.begin(), items.rank, local.values.begin());
    return local;
}

} // namespace yoke::detail
