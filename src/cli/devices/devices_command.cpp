#include "cli/commands.hpp"
#include "cli/devices/chosen_devices.hpp"
#include "cli/json_text.hpp"
#include "cli/text_table.hpp"
#include "yoke/ocl/device.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace yoke::cli {
namespace {

table_row row_of(const listed_device& device, std::string type) {
    return {std::to_string(device.index),
            std::move(type),
            device.name,
            device.platform,
            std::to_string(device.compute_units),
            bytes_text(device.memory_bytes),
            fmt::format("{}{}", device.fp64 ? "fp64 " : "", device.svm ? "svm" : ""),
            !device.pci.empty()    ? "pci:" + device.pci
            : !device.uuid.empty() ? "uuid:" + device.uuid
                                   : ""};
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
    return listing.devices.empty() ? "" : aligned(rows);
}

/// A value too long for its column is broken after commas, and its description goes below it.
void add_property_rows(std::vector<table_row>& rows, const device_property& property) {
    constexpr std::size_t column = 24;
    constexpr std::size_t line = 76;
    std::string name = property.name;
    for (std::string_view rest = property.text; !rest.empty(); name.clear()) {
        const std::size_t comma = rest.size() <= line ? std::string_view::npos : rest.rfind(", ", line);
        const std::size_t length = comma == std::string_view::npos ? rest.size() : comma + 2;
        rows.push_back({name, std::string(rest.substr(0, length))});
        rest.remove_prefix(length);
    }
    if (property.text.size() > column) rows.push_back({"", ""});
    rows.back().emplace_back(property.description);
}

std::string details_text(const listed_device& device, const device_details& details) {
    std::vector<table_row> rows;
    for (const device_property& property : details.properties) add_property_rows(rows, property);
    for (const measurement& figure : details.measured)
        rows.push_back({std::string(figure.name),
                        figure.in == measurement::unit::seconds
                            ? fmt::format("{:.1f} us", figure.value * 1e6)
                            : fmt::format("{:.1f} GB/s", figure.value / 1e9),
                        std::string(figure.description)});
    return fmt::format("{}: {} ({})\n", device.index, device.name, device.platform) + aligned(rows, "  ");
}

device_details details_of(const listed_device& listed, const devices_call& devices,
                          const std::vector<property_rule>& queried) {
    const worker owner = worker_of(listed);
    const ocl::device device = owner.device();
    device_details details;
    for (const property_rule& rule : queried.empty() && devices.verbose ? property_rules() : queried) {
        device_property property = ask(device, rule);
        if (!queried.empty() || !std::holds_alternative<std::nullptr_t>(property.value))
            details.properties.push_back(std::move(property));
    }
    if (devices.measure) details.measured = measure(owner);
    return details;
}

} // namespace

std::string perform(const devices_call& devices) {
    const std::vector<property_rule> queried = rules_named(devices.queries);
    const std::optional<std::string> selector = selector_in_force(devices.devices);
    if (selector && !devices.devices)
        fmt::print(stderr, "yoke: YOKE_DEVICES is '{}'; '--devices all' lists every device\n", *selector);
    const device_listing listing = selector ? list_devices(*selector) : list_devices();
    if (listing.devices.empty())
        fmt::print(stderr,
                   "yoke: no OpenCL device works here; 'yoke doctor' says why. To use the CPU, install "
                   "PoCL (on Debian and Ubuntu: apt install pocl-opencl-icd)\n");

    std::vector<device_details> details;
    if (devices.verbose || devices.measure || !queried.empty())
        for (const listed_device& device : listing.devices)
            details.push_back(details_of(device, devices, queried));
    if (devices.json) return json_text(listing, details);

    std::string text = details.empty() ? table_of(listing) : "";
    for (std::size_t i = 0; i < details.size(); ++i)
        text += (i == 0 ? "" : "\n") + details_text(listing.devices[i], details[i]);
    for (const listed_device& device : listing.devices)
        if (const std::string numbers = kept_tuning(device); !numbers.empty())
            text += fmt::format("device {} uses numbers from 'yoke tune': {}\n", device.index, numbers);
    for (const auto& [platform, reason] : listing.skipped)
        text += fmt::format("skipped {}: {}\n", platform, reason);
    return text;
}

} // namespace yoke::cli
