#pragma once

#include "yoke/compile/cache.hpp"
#include "yoke/discover/device_listing.hpp"
#include "yoke/launch/run_report.hpp"

#include <string>

namespace yoke::cli {

// Each is one JSON object and a line end. Bytes that are not UTF-8 become U+FFFD.

std::string json_text(const run_report& report);
std::string json_text(const device_listing& listing);
std::string json_text(const cache_summary& cache);

} // namespace yoke::cli
