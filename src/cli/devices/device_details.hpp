#pragma once

#include "cli/devices/measurement.hpp"
#include "cli/devices/properties.hpp"

namespace yoke::cli {

/// What was asked of one device beyond its line in the list.
struct device_details {
    std::vector<device_property> properties;
    std::vector<measurement> measured;
};

} // namespace yoke::cli
