#include "yoke/ocl/work_size.hpp"

#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "ocl/local_size.hpp"

#include <algorithm>

namespace yoke::ocl {
namespace {

extent required_local_size(const kernel& function, const std::array<std::size_t, 3>& required, extent items,
                           size_fit fit) {
    for (unsigned d = 0; d < 3; ++d) {
        const bool is_used = d < items.rank;
        const std::size_t count = is_used ? items[d] : 1;
        if (count % required[d] != 0 && (fit == size_fit::exact || !is_used))
            detail::fail<argument_error>(
                "{} requires groups of {} in dimension {}, which has {} work-items: {}", function.name(),
                required[d], d, count, is_used ? "use size_fit::round_up" : "give that dimension a size");
        if (is_used) items.values[d] = required[d];
    }
    return items;
}

} // namespace

nd_range suggest_work_size(const kernel& function, const device& target, extent items, size_fit fit) {
    constexpr std::size_t most_items = static_cast<std::size_t>(-1) / 2; // leaves room for rounding
    for (unsigned d = 0; d < std::max(items.rank, 1U); ++d)
        if (items[d] == 0 || items[d] > most_items)
            detail::fail<argument_error>("dimension {} has {} work-items, but needs 1 to {}", d, items[d],
                                         most_items);

    const work_group_info group = function.work_group(target);
    detail::local_size_limits limits{
        .max_size = group.max_size, .multiple = group.preferred_multiple, .puts_whole_batches_first = true};
    const auto max_items = target.info<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
    std::copy_n(max_items.begin(), std::min<std::size_t>(max_items.size(), 3), limits.max_items.begin());

    nd_range range{items, group.required_size[0] != 0
                              ? required_local_size(function, group.required_size, items, fit)
                              : detail::choose_local_size(items, limits, fit).local};
    for (unsigned d = 0; d < items.rank; ++d)
        range.global.values[d] = detail::round_up(items[d], range.local[d]);
    return range;
}

} // namespace yoke::ocl
