#include "yoke/discover/device_listing.hpp"

#include "base/helper_threads.hpp"
#include "discover/inventory.hpp"

#include <fmt/core.h>

namespace yoke {
namespace {

listed_device listed(const detail::ordered_device& device) {
    const detail::device_facts& facts = device.facts;
    return {.index = device.index,
            .name = facts.name,
            .vendor = facts.vendor,
            .platform = facts.platform,
            .driver_version = facts.driver_version,
            .kind = facts.kind,
            .compute_units = facts.compute_units,
            .memory_bytes = facts.global_memory,
            .fp64 = facts.fp64,
            .svm = facts.svm,
            .uuid = facts.uuid,
            .pci = facts.pci};
}

/// `device` with the other ways to its hardware that work.
listed_device with_aliases(const detail::device_inventory& inventory, const detail::ordered_device& device,
                           const detail::device_selector& selector) {
    listed_device entry = listed(device);
    for (const detail::ordered_device& other : inventory.devices())
        if (other.hardware == device.hardware && other.index != device.index &&
            !inventory.trial_failure(other, selector, detail::test_stage::algorithms))
            entry.aliases.push_back(listed(other));
    return entry;
}

device_listing listing_of(const detail::device_inventory& inventory,
                          const detail::device_selector& selector) {
    const auto why_unusable = [&](const detail::ordered_device& device) {
        return inventory.trial_failure(device, selector, detail::test_stage::algorithms);
    };
    device_listing listing{.skipped = inventory.skipped()};
    const std::vector<detail::ordered_device> wanted = devices_matching(selector, inventory.devices());
    detail::run_side_by_side(wanted.size(), [&](std::size_t i) { why_unusable(wanted[i]); });
    for (const detail::ordered_device& device : wanted)
        if (const auto failure = why_unusable(device))
            listing.skipped.push_back(
                {device.facts.platform, fmt::format("device {}: {}", device.index, *failure)});

    std::optional<std::size_t> last_hardware;
    for (const detail::ordered_device& device : inventory.matching(selector)) {
        if (device.hardware == last_hardware && !selector.keeps_aliases) continue;
        if (why_unusable(device)) continue;
        listing.devices.push_back(with_aliases(inventory, device, selector));
        last_hardware = device.hardware;
    }
    return listing;
}

} // namespace

device_listing list_devices() {
    return listing_of(*detail::device_inventory::get(), detail::parse_selector("all"));
}

device_listing list_devices(std::string_view selector) {
    const detail::device_selector parsed = detail::parse_selector(selector);
    const auto inventory = detail::device_inventory::get();
    if (devices_matching(parsed, inventory->devices()).empty()) inventory->refuse_for_no_match(parsed);
    return listing_of(*inventory, parsed);
}

} // namespace yoke
