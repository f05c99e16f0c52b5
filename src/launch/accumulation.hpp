#pragma once

#include "yoke/launch/argument.hpp"

namespace yoke::detail {

/// Adds the numbers at `addends` to those of `totals`, which has as many. Integers wrap around, as on a
/// device.
YOKE_API void add_numbers(const untyped_span& totals, const std::byte* addends);

} // namespace yoke::detail
