#pragma once

#include "cli/doctor/loader.hpp"
#include "cli/doctor/probe.hpp"

namespace yoke::cli {

struct driver_checkup {
    finding_section section;
    std::string path;                 ///< Of its library, without links; empty if that does not load.
    std::vector<std::string> devices; ///< Their labels.
};

/// Tries one driver alone, in a process of its own: its library, platforms, self-tests and SVM.
driver_checkup check_driver(const driver_entry& entry, std::chrono::seconds patience);

} // namespace yoke::cli
