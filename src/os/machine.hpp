/// What the system says of the hardware and of this process.
#pragma once

#include "yoke/base/export.hpp"

#include <cstddef>
#include <string>
#include <vector>

namespace yoke::detail {

/// The system's numbers of the cores that this thread may run on, rising.
YOKE_API std::vector<std::size_t> allowed_cores();

/// How many cores this process may run on.
std::size_t usable_cores();

bool is_main_thread() noexcept;

long process_id() noexcept;

/// The whole addresses of the PCI devices of `vendor`, such as "0x1002", that are at `place`, such as
/// "3b:00.0", in any domain.
std::vector<std::string> pci_devices_at(const std::string& place, const std::string& vendor,
                                        const std::string& folder = "/sys/bus/pci/devices");

} // namespace yoke::detail
