#include "cli/doctor/device_labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace yoke::cli {

std::vector<labelled_device> devices_on(const ocl::platform& platform) {
    std::vector<labelled_device> devices;
    std::map<std::string, int> seen;
    for (const ocl::device& device : platform.devices()) {
        std::string name = device.name();
        name.erase(name.find_last_not_of(' ') + 1);
        if (const int count = ++seen[name]; count > 1) name += fmt::format(" #{}", count);
        devices.push_back({device, name, fmt::format("{} ({})", name, platform.name())});
    }
    return devices;
}

std::vector<labelled_device> devices_in_sight() {
    std::vector<labelled_device> all;
    for (const ocl::platform& platform : ocl::platforms()) {
        try {
            for (labelled_device& each : devices_on(platform))
                if (std::ranges::count(all, each.device, &labelled_device::device) ==
                    0) // if registered twice
                    all.push_back(std::move(each));
        } catch (const error&) {
            continue; // the check of its own driver tells why
        }
    }
    return all;
}

} // namespace yoke::cli
