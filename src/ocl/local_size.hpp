#pragma once

#include "yoke/ocl/work_size.hpp"

namespace yoke::detail {

struct local_size_limits {
    std::size_t max_size = 1; ///< The work-items in a group.
    std::size_t multiple = 1; ///< What the hardware runs side by side.
    std::array<std::size_t, 3> max_items{1, 1, 1};
};

/// A local size within `limits` for `items`, none of which is 0. Arithmetic only.
ocl::extent choose_local_size(const ocl::extent& items, const local_size_limits& limits, ocl::size_fit fit);

} // namespace yoke::detail
