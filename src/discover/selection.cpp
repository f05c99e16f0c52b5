#include "discover/selection.hpp"

#include "base/log.hpp"
#include "base/settings.hpp"
#include "discover/identity.hpp"
#include "discover/inventory.hpp"
#include "discover/trust.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

std::vector<found_device> devices_selected_by(const device_selector& selector) {
    const auto inventory = device_inventory::get();
    const std::vector<ordered_device> matches = inventory->matching(selector);
    std::vector<found_device> chosen;
    std::optional<std::size_t> last_hardware;
    for (std::size_t i = 0; i < matches.size(); ++i) {
        const ordered_device& device = matches[i];
        if (device.hardware == last_hardware && !selector.keeps_aliases) continue;
        const ocl::device& handle = inventory->handle_of(device);
        const bool is_named = is_named_by(selector, device);
        // Workers try their devices in the background. A trial is waited for only where a broken driver would
        // hide a sound one, or where the worker will run no self-test.
        const bool hides_another =
            !selector.keeps_aliases && i + 1 < matches.size() && matches[i + 1].hardware == device.hardware;
        const bool stays_untested = !is_named && skipped_its_test(handle, device.facts);
        const test_stage last = stays_untested ? test_stage::algorithms : test_stage::basics;
        if ((hides_another || stays_untested) && inventory->trial_failure(device, selector, last)) continue;
        if (is_named) vouch_for(handle);
        last_hardware = device.hardware;
        chosen.push_back({device.index, handle, device.facts});
        log(log_topic::devices, "{} selects {}: {}", selector.description, device.index, device.facts.name);
    }
    if (chosen.empty()) inventory->refuse_for_no_match(selector);
    return chosen;
}

} // namespace

std::vector<found_device> select_devices(std::string_view selector) {
    return devices_selected_by(parse_selector(selector));
}

std::vector<found_device> default_devices() {
    const std::optional<std::string> selector = environment("YOKE_DEVICES");
    return devices_selected_by(selector ? parse_selector(*selector, "YOKE_DEVICES") : parse_selector("all"));
}

std::vector<ocl::device> without_aliases(const std::vector<ocl::device>& devices) {
    std::vector<ocl::device> handles;
    std::vector<device_facts> facts;
    for (const ocl::device& device : devices) {
        if (std::ranges::count(handles, device) != 0) continue;
        handles.push_back(device);
        facts.push_back(facts_of(device));
    }
    const std::vector<std::size_t> first = first_of_same_hardware(facts);
    std::vector<ocl::device> distinct;
    for (std::size_t i = 0; i < first.size(); ++i)
        if (first[i] == i) distinct.push_back(handles[i]);
    return distinct;
}

} // namespace yoke::detail
