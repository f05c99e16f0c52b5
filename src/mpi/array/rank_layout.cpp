#include "mpi/array/rank_layout.hpp"

#include "base/sizes.hpp"

#include <algorithm>

namespace yoke::detail {

rank_layout layout_of_sizes(std::span<const std::size_t> sizes) {
    rank_layout layout;
    for (const std::size_t size : sizes) {
        const std::size_t begin = layout.empty() ? 0 : layout.back().end;
        layout.push_back({begin, begin + size});
    }
    return layout;
}

rank_layout layout_of_view(const rank_layout& stored, const array_view& view, std::size_t size) {
    const auto step = static_cast<std::size_t>(view.stride < 0 ? -view.stride : view.stride);
    // How many of the view's elements come before it crosses from `position - 1` to `position`, or back.
    const auto before = [&](std::size_t position) -> std::size_t {
        if (view.stride > 0) return position <= view.first ? 0 : divide_up(position - view.first, step);
        return position > view.first ? 0 : (view.first - position) / step + 1;
    };
    rank_layout layout;
    for (const index_range piece : stored) {
        const std::size_t a = std::min(size, before(piece.begin));
        const std::size_t b = std::min(size, before(piece.end));
        layout.push_back({std::min(a, b), std::max(a, b)});
    }
    return layout;
}

bool is_all_at_hand(const rank_layout& held, const rank_layout& wanted) {
    return std::ranges::equal(held, wanted, [](index_range has, index_range wants) {
        return intersection(has, wants).size() == wants.size();
    });
}

} // namespace yoke::detail
