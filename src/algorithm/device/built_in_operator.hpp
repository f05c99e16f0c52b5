#pragma once

#include "array/device_operator.hpp"

namespace yoke::detail {

/// `a + b` or the like for numbers, or component by component for vectors. It is made once, and lasts for
/// ever.
const device_operator& built_in_operator(operation arithmetic, data_type type);

} // namespace yoke::detail
