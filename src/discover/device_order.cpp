#include "discover/device_order.hpp"

#include "discover/identity.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>

namespace yoke::detail {
namespace {

bool has_better_driver(const device_facts& a, const device_facts& b) {
    const auto abilities = [](const device_facts& of) {
        return std::tuple(of.fp64, of.svm, of.extensions.size());
    };
    return abilities(a) != abilities(b) ? abilities(a) > abilities(b) : a.platform < b.platform;
}

} // namespace

std::vector<ordered_device> order_devices(std::span<const device_facts> devices, const speed_meter& measure) {
    std::vector<std::size_t> positions(devices.size());
    std::iota(positions.begin(), positions.end(), std::size_t{0});
    std::ranges::stable_sort(positions, has_better_driver, [&](std::size_t at) { return devices[at]; });
    std::vector<device_facts> by_driver;
    by_driver.reserve(devices.size());
    for (const std::size_t position : positions) by_driver.push_back(devices[position]);

    const std::vector<std::size_t> first = first_of_same_hardware(by_driver);
    std::vector<std::size_t> distinct;
    std::vector<const device_facts*> distinct_facts;
    for (std::size_t i = 0; i < first.size(); ++i) {
        if (first[i] != i) continue;
        distinct.push_back(i);
        distinct_facts.push_back(&by_driver[i]);
    }
    const std::vector<double> speeds =
        speeds_of(distinct_facts, [&](std::size_t at) { return measure(positions[distinct[at]]); });
    std::vector<std::size_t> best_first(distinct.size());
    std::iota(best_first.begin(), best_first.end(), std::size_t{0});
    std::ranges::stable_sort(best_first, std::greater(), [&](std::size_t at) {
        return std::pair(standing_of(distinct_facts[at]->kind), speeds[at]);
    });

    std::vector<ordered_device> ordered;
    std::size_t next_alias = distinct.size();
    for (std::size_t hardware = 0; hardware < distinct.size(); ++hardware)
        for (std::size_t i = 0; i < first.size(); ++i)
            if (first[i] == distinct[best_first[hardware]])
                ordered.push_back(
                    {first[i] == i ? hardware : next_alias++, hardware, positions[i], by_driver[i]});
    return ordered;
}

} // namespace yoke::detail
