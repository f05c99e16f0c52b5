#include "discover/identity.hpp"

#include <algorithm>
#include <numeric>

namespace yoke::detail {
namespace {

bool share_uuid(const device_facts& a, const device_facts& b) {
    return !a.uuid.empty() && a.uuid == b.uuid;
}

bool share_pci_address(const device_facts& a, const device_facts& b) {
    return !a.pci.empty() && a.pci == b.pci;
}

bool share_host_cpu(const device_facts& a, const device_facts& b) {
    return a.is_host_cpu && b.is_host_cpu;
}

bool surely_differ(const device_facts& a, const device_facts& b) {
    return a.platform_id == b.platform_id || (!a.pci.empty() && !b.pci.empty() && a.pci != b.pci);
}

/// Joins the groups of devices `a` and `b`, unless that would put two that surely differ together.
void join_groups(std::span<const device_facts> devices, std::vector<std::size_t>& first, std::size_t a,
                 std::size_t b) {
    const std::size_t kept = std::min(first[a], first[b]);
    const std::size_t joined = std::max(first[a], first[b]);
    for (std::size_t i = 0; i < devices.size(); ++i)
        for (std::size_t j = 0; j < devices.size(); ++j)
            if (first[i] == kept && first[j] == joined && surely_differ(devices[i], devices[j])) return;
    std::ranges::replace(first, joined, kept);
}

} // namespace

std::vector<std::size_t> first_of_same_hardware(std::span<const device_facts> devices) {
    std::vector<std::size_t> first(devices.size());
    std::iota(first.begin(), first.end(), std::size_t{0});
    for (const auto evidence : {share_uuid, share_pci_address, share_host_cpu})
        for (std::size_t a = 0; a < devices.size(); ++a)
            for (std::size_t b = a + 1; b < devices.size(); ++b)
                if (evidence(devices[a], devices[b])) join_groups(devices, first, a, b);
    return first;
}

} // namespace yoke::detail
