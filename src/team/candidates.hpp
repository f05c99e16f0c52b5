#pragma once

#include "discover/selection.hpp"
#include "yoke/discover/device_filter.hpp"

namespace yoke::detail {

std::vector<ocl::device> handles_of(const std::vector<found_device>& found);

/// Those of `candidates` that `filter` keeps. Rather than return none it throws `no_device`, with each
/// reason.
std::vector<ocl::device> kept_or_fail(const ocl::device_filter& filter,
                                      const std::vector<ocl::device>& candidates);

} // namespace yoke::detail
