#pragma once

#include "cli/devices/properties.hpp"
#include "cli/doctor/finding.hpp"
#include "cli/offline_build/model_build.hpp"
#include "yoke/algorithm/tune.hpp"
#include "yoke/compile/cache.hpp"
#include "yoke/discover/device_listing.hpp"
#include "yoke/launch/explain.hpp"

#include <string>

namespace yoke::cli {

// Each is one JSON object and a line end. Bytes that are not UTF-8 become U+FFFD.

std::string json_text(const run_report& report);
std::string json_text(const explanation& launch);
/// `details` is empty, or has an entry for each of the listing's devices.
std::string json_text(const device_listing& listing, const std::vector<device_details>& details);
std::string json_text(const std::vector<model_build>& builds, const std::vector<std::string>& saved);
std::string json_text(const std::vector<finding_section>& sections);
std::string json_text(const cache_summary& cache);
/// There is a report for each device.
std::string json_text(const std::vector<listed_device>& devices, const std::vector<tuning_report>& reports);

} // namespace yoke::cli
