#pragma once

#include "discover/device_facts.hpp"
#include "yoke/ocl/device.hpp"

#include <cstddef>
#include <string_view>
#include <vector>

namespace yoke::detail {

struct found_device {
    std::size_t index = 0; ///< As `yoke devices` shows it, whatever the selector.
    ocl::device device;
    device_facts facts;
};

/// The devices that `selector` names, best first, chosen among all whatever YOKE_DEVICES says. Never empty:
/// throws `no_device` if none matches, and `argument_error` if the selector is malformed. Any thread may
/// call.
YOKE_API std::vector<found_device> select_devices(std::string_view selector);

/// Every distinct device, narrowed by YOKE_DEVICES. Throws as `select_devices` does.
YOKE_API std::vector<found_device> default_devices();

/// `devices` in their order, less each that is the same hardware as an earlier one.
std::vector<ocl::device> without_aliases(const std::vector<ocl::device>& devices);

} // namespace yoke::detail
