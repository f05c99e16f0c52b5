/// What trials have found out about a model of device, kept in the disk cache for later processes.
#pragma once

#include "base/settings.hpp"
#include "discover/device_facts.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace yoke::detail {

/// A finding holds for one model of device under one version of its driver, and for one text of the trial.
std::uint64_t finding_key(const device_facts& facts, std::string_view trial_text);

/// Nothing if none was saved, or its file is damaged.
std::optional<std::string> saved_finding(cache_section section, std::uint64_t key);

/// `finding` is one line. A cache that cannot be written is no error.
void save_finding(cache_section section, std::uint64_t key, const std::string& finding);

} // namespace yoke::detail
