#pragma once

#include "cli/doctor/finding.hpp"

#include <chrono>

namespace yoke::cli {

/// Loads all drivers together, as a program does. Tells what yoke would use, which of `devices_alone` are
/// then lost, and which devices variables hide.
std::vector<finding> check_machine(const std::vector<std::string>& devices_alone,
                                   std::chrono::seconds patience);

} // namespace yoke::cli
