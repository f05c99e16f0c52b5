#pragma once

#include "discover/speed.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace yoke::detail {

struct ordered_device {
    std::size_t index = 0;
    std::size_t hardware = 0; ///< The index of the device that this is an alias of, or else its own.
    std::size_t position = 0; ///< In the list that was ordered.
    device_facts facts;
};

/// Orders devices best first, each followed by its aliases. The n distinct ones get the indices below n.
///
/// Among aliases, the driver that can do most stands for the hardware. Among distinct devices the kind
/// decides, then `speeds_of`. The order in which platforms come does not count.
std::vector<ordered_device> order_devices(std::span<const device_facts> devices, const speed_meter& measure);

} // namespace yoke::detail
