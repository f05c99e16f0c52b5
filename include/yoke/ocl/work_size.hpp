#pragma once

#include "yoke/ocl/kernel.hpp"

namespace yoke::ocl {

enum class size_fit {
    exact,   ///< The global size stays as it is, and the local size divides it.
    round_up ///< The global size grows to whole groups, so the kernel must check its bounds.
};

/// Global and local sizes that cover `items` and that `target` accepts for `function`. They follow the
/// kernel's `reqd_work_group_size` if it has one, and otherwise its preferred multiple. Throws
/// `argument_error` if no sizes fit.
YOKE_API nd_range suggest_work_size(const kernel& function, const device& target, extent items,
                                    size_fit fit = size_fit::exact);

} // namespace yoke::ocl
