#include "cli/devices/chosen_devices.hpp"

#include "yoke/team/team.hpp"

#include <cstdlib>

namespace yoke::cli {

std::optional<std::string> selector_in_force(const std::optional<std::string>& flag) {
    const char* setting = std::getenv("YOKE_DEVICES");
    return flag || setting == nullptr || *setting == '\0' ? flag : setting;
}

worker worker_of(const listed_device& device) {
    return team::matching(std::to_string(device.index))[0];
}

} // namespace yoke::cli
