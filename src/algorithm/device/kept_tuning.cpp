#include "algorithm/device/kept_tuning.hpp"

#include "algorithm/kernel_checksums.hpp"
#include "base/log.hpp"
#include "discover/saved_findings.hpp"
#include "yoke/base/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <mutex>

namespace yoke::detail {
namespace {

constexpr std::string_view kept_format = "tuning 1: ";

/// The numbers of one model of device in one form.
struct kept_entry {
    std::uintptr_t platform_id;
    std::size_t compute_units;
    int variant;
    std::string name;
    std::uint64_t key;
    tuning numbers;
    std::string changes = {};
};

struct kept_entries {
    std::mutex mutex;
    std::list<kept_entry> current;
    std::list<kept_entry> outdated; ///< Forms may still point to their changes.
};

kept_entries& the_kept_entries() {
    static auto* const all = new kept_entries; // never destroyed: algorithms may run during exit
    return *all;
}

/// A slice of a card has the card's name, but fewer units.
std::uint64_t kept_key(const device_facts& device, int variant) {
    return finding_key(device,
                       fmt::format("{} {}\n{}", device.compute_units, variant, embedded::kernel_checksums));
}

kept_entry read_kept_entry(const algorithm_form& form, const device_facts& device, int variant) {
    kept_entry entry{device.platform_id, device.compute_units,      variant,
                     device.name,        kept_key(device, variant), form.numbers};
    const std::string line = saved_finding(cache_section::tuning, entry.key).value_or("");
    if (!line.starts_with(kept_format)) return entry;
    try {
        change_tuning(entry.numbers, line.substr(kept_format.size()));
        entry.changes = line.substr(kept_format.size());
        log(log_topic::cache, "'{}' uses the tuned numbers {}", device.name, entry.changes);
    } catch (const argument_error& mistake) {
        entry.numbers = form.numbers;
        log(log_topic::cache, "the tuned numbers of '{}' are ignored: {}", device.name, mistake.what());
    }
    return entry;
}

} // namespace

void apply_kept_tuning(algorithm_form& form, const device_facts& device, int variant) {
    kept_entries& all = the_kept_entries();
    const std::lock_guard lock(all.mutex);
    auto found = std::ranges::find_if(all.current, [&](const kept_entry& each) {
        return each.platform_id == device.platform_id && each.compute_units == device.compute_units &&
               each.variant == variant && each.name == device.name;
    });
    if (found == all.current.end()) found = all.current.insert(found, read_kept_entry(form, device, variant));
    form.kept_changes = found->changes;
    form.kept_key = found->key;
    if (const tuning_trial* const trial = tuning_trial::current()) {
        if (trial->numbers() != nullptr) form.numbers = *trial->numbers();
    } else if (!found->changes.empty()) {
        form.numbers = found->numbers;
    }
}

bool keep_tuning(const device_facts& device, const std::string& changes) {
    const std::uint64_t key = form_for(device).kept_key;
    const std::string line = std::string(kept_format) + changes;
    std::error_code problem;
    if (!changes.empty())
        save_finding(cache_section::tuning, key, line);
    else if (const auto path = cache_file(cache_section::tuning, key))
        std::filesystem::remove(*path, problem);
    reread_kept_tuning();
    return saved_finding(cache_section::tuning, key).value_or(std::string(kept_format)) == line;
}

void reread_kept_tuning() {
    kept_entries& all = the_kept_entries();
    const std::lock_guard lock(all.mutex);
    all.outdated.splice(all.outdated.end(), all.current);
}

} // namespace yoke::detail
