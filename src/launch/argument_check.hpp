#pragma once

#include "launch/launch_shape.hpp"

#include <string>
#include <vector>

namespace yoke::detail {

/// Checks each argument against the kernel's signature on one device, and throws `argument_error` for the
/// first that does not fit. Returns, for each parameter passed by value, the bytes to pass.
std::vector<std::string> check_arguments(const launch_job& job, kernel_on_device target);

} // namespace yoke::detail
