/// Which rank of one machine gets which device. Arithmetic only.
#pragma once

#include "discover/device_facts.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace yoke::detail {

/// A device as one rank sees it.
struct offered_device {
    std::string identity; ///< equal for the same hardware in all ranks of the machine
    bool is_host_cpu = false;
    bool can_be_divided = false;
    std::size_t compute_units = 1;
};

/// What one rank could use. Ranks may see different devices, as under CUDA_VISIBLE_DEVICES.
struct rank_offer {
    std::vector<offered_device> devices;
    std::vector<std::size_t> cores; ///< the system's numbers of those that it may run on, rising
};

/// The compute units [first_unit, first_unit + units) of one of a rank's offered devices.
struct device_grant {
    std::size_t device = 0;
    std::size_t first_unit = 0;
    std::size_t units = 0;

    friend bool operator==(const device_grant&, const device_grant&) = default;
};

/// A name for each of one rank's devices that other processes of the machine give to the same hardware: its
/// UUID, else its PCI address, else its model and its place among those of that model in the rank's `view`.
/// That is any text that differs between ranks that are shown different cards.
std::vector<std::string> identities_of(std::span<const device_facts> devices, const std::string& view);

/// For each rank, what it gets, in the order of its offer. Every device but the CPU goes whole to one rank
/// that sees it, and so does every core, both as evenly as can be. A CPU that cannot be divided goes to each
/// rank whose cores no earlier user of it may run on.
std::vector<std::vector<device_grant>> share_out(std::span<const rank_offer> ranks);

} // namespace yoke::detail
