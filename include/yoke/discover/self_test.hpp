#pragma once

#include "yoke/ocl/device.hpp"

#include <optional>
#include <string>

namespace yoke::ocl {

/// Runs the test that a device must pass before it gets work: ids, rebased pointers, long loops, waits,
/// transfers, and yoke's own sum, prefix sum and sort. Returns what the driver got silently wrong, or
/// nothing. It runs even if a verdict is cached, and replaces that. Throws `error` if a call fails.
YOKE_API std::optional<std::string> self_test(const device& target);

} // namespace yoke::ocl
