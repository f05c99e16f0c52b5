/// What the OpenCL loader will do, found out without calling it.
#pragma once

#include "cli/doctor/finding.hpp"

#include <optional>

namespace yoke::cli {

/// One line of the loader's list of drivers.
struct driver_entry {
    std::string origin;               ///< An .icd file or a variable.
    std::string library;              ///< As the loader passes it to `dlopen`.
    std::optional<finding> flaw = {}; ///< If the entry itself is unusable.
};

struct loader_setup {
    std::vector<finding> findings;
    std::vector<driver_entry> entries;

    /// The folder of .icd files when OCL_ICD_VENDORS is unset, and its entries.
    std::string usual_folder;
    std::vector<driver_entry> usual_entries;
};

loader_setup inspect_loader();

/// Makes the loader see only this driver, if it has not been called yet.
void restrict_loader_to(const std::string& library);

} // namespace yoke::cli
