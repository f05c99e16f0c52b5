#include "cli/commands.hpp"
#include "cli/json_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace yoke::cli {
namespace {

using table_row = std::array<std::string, 8>;

table_row row_of(const listed_device& device, std::string type) {
    constexpr double gib = 1 << 30;
    return {std::to_string(device.index),
            std::move(type),
            device.name,
            device.platform,
            std::to_string(device.compute_units),
            fmt::format("{:.1f} GiB", static_cast<double>(device.memory_bytes) / gib),
            fmt::format("{}{}", device.fp64 ? "fp64 " : "", device.svm ? "svm" : ""),
            !device.pci.empty()    ? "pci:" + device.pci
            : !device.uuid.empty() ? "uuid:" + device.uuid
                                   : ""};
}

std::string aligned(const std::vector<table_row>& rows) {
    std::array<std::size_t, std::tuple_size_v<table_row>> widths{};
    for (const table_row& row : rows)
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    std::string text;
    for (const table_row& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) text += fmt::format("{:<{}}  ", row[i], widths[i]);
        text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
    }
    return text;
}

std::string table_of(const device_listing& listing) {
    std::vector<table_row> rows{
        {"index", "type", "name", "platform", "units", "memory", "features", "identity"}};
    const auto is_listed = [&](const listed_device& alias) {
        return std::ranges::count(listing.devices, alias.index, &listed_device::index) != 0;
    };
    for (const listed_device& device : listing.devices) {
        rows.push_back(row_of(device, name_of(device.kind)));
        for (const listed_device& alias : device.aliases)
            if (!is_listed(alias)) rows.push_back(row_of(alias, fmt::format("alias of {}", device.index)));
    }
    std::string text = listing.devices.empty() ? "" : aligned(rows);
    for (const auto& [platform, reason] : listing.skipped)
        text += fmt::format("skipped {}: {}\n", platform, reason);
    return text;
}

} // namespace

std::string perform(const devices_call& devices) {
    std::optional<std::string> selector = devices.devices;
    if (const char* setting = std::getenv("YOKE_DEVICES");
        !selector && setting != nullptr && *setting != '\0') {
        selector = setting;
        fmt::print(stderr, "yoke: YOKE_DEVICES is '{}'; '--devices all' lists every device\n", setting);
    }
    const device_listing listing = selector ? list_devices(*selector) : list_devices();
    if (listing.devices.empty())
        fmt::print(stderr,
                   "yoke: no OpenCL device works here; install your GPU's OpenCL driver, or PoCL to use "
                   "the CPU (on Debian and Ubuntu: apt install pocl-opencl-icd)\n");
    return devices.json ? json_text(listing) : table_of(listing);
}

} // namespace yoke::cli
