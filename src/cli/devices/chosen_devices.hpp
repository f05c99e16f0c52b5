#pragma once

#include "yoke/discover/device_listing.hpp"
#include "yoke/team/worker.hpp"

#include <optional>
#include <string>

namespace yoke::cli {

/// The selector of a --devices flag, or else that of YOKE_DEVICES.
std::optional<std::string> selector_in_force(const std::optional<std::string>& flag);

/// The worker of a listed device, through which its OpenCL objects can be had.
worker worker_of(const listed_device& device);

} // namespace yoke::cli
