#pragma once

#include "cli/doctor/loader.hpp"

#include <chrono>
#include <set>

namespace yoke::cli {

/// Vendors' drivers that are installed, but are none of the libraries at `registered`, paths without links,
/// and have no entry in the loader's usual folder.
std::vector<finding> unregistered_drivers(const loader_setup& loader, std::set<std::string> registered,
                                          std::chrono::seconds patience);

/// The GPUs in `pci_folder`, such as /sys/bus/pci/devices, whose maker's number is not among `served`.
std::vector<finding> unserved_gpus(const std::string& pci_folder, const std::set<unsigned>& served);

} // namespace yoke::cli
