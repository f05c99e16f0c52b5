#include "yoke/discover/device_listing.hpp"

#include "base/helper_threads.hpp"
#include "discover/inventory.hpp"

namespace yoke {
namespace {

listed_device listed(const detail::ranked_device& device) {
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
listed_device with_aliases(const detail::device_inventory& inventory, const detail::ranked_device& device) {
    listed_device entry = listed(device);
    for (const detail::ranked_device& other : inventory.devices())
        if (other.hardware == device.hardware && other.index != device.index &&
            !inventory.context_failure(other))
            entry.aliases.push_back(listed(other));
    return entry;
}

device_listing listing_of(const detail::device_inventory& inventory,
                          const detail::device_selector& selector) {
    device_listing listing{.skipped = inventory.skipped()};
    const std::vector<detail::ranked_device> matches = inventory.matching(selector);
    detail::run_side_by_side(matches.size(), [&](std::size_t i) { inventory.context_failure(matches[i]); });
    std::optional<std::size_t> last_hardware;
    for (const detail::ranked_device& device : matches) {
        if (const auto& failure = inventory.context_failure(device)) {
            listing.skipped.push_back({device.facts.platform, *failure});
        } else if (selector.keeps_aliases || device.hardware != last_hardware) {
            listing.devices.push_back(with_aliases(inventory, device));
            last_hardware = device.hardware;
        }
    }
    return listing;
}

} // namespace

device_listing list_devices() {
    const auto inventory = detail::device_inventory::get();
    if (inventory->devices().empty()) return {.skipped = inventory->skipped()};
    return listing_of(*inventory, detail::parse_selector("all"));
}

device_listing list_devices(std::string_view selector) {
    const detail::device_selector parsed = detail::parse_selector(selector);
    return listing_of(*detail::device_inventory::get(), parsed);
}

} // namespace yoke
