#pragma once

#include "discover/device_facts.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace yoke::detail {

/// For each device, the position of the first that is the same hardware; its own if there is no earlier one.
///
/// The evidence, strongest first, is an equal UUID, an equal PCI address, and both being the host's CPU.
/// Names are none. Two devices of one platform, or at different PCI addresses, are never the same.
std::vector<std::size_t> first_of_same_hardware(std::span<const device_facts> devices);

} // namespace yoke::detail
