#include "discover/ranking.hpp"

#include "discover/identity.hpp"

#include <algorithm>
#include <array>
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

bool is_better_hardware(const device_facts& a, const device_facts& b) {
    using enum device_kind;
    static constexpr std::array worst_first{other, cpu, integrated_gpu, accelerator, discrete_gpu};
    const auto strength = [](const device_facts& of) {
        return std::pair(std::ranges::find(worst_first, of.kind),
                         of.compute_units * std::max<std::size_t>(of.clock, 1));
    };
    return strength(a) > strength(b);
}

} // namespace

std::vector<ranked_device> rank_devices(std::span<const device_facts> devices) {
    std::vector<std::size_t> positions(devices.size());
    std::iota(positions.begin(), positions.end(), std::size_t{0});
    std::ranges::stable_sort(positions, has_better_driver, [&](std::size_t at) { return devices[at]; });
    std::vector<device_facts> by_driver;
    by_driver.reserve(devices.size());
    for (const std::size_t position : positions) by_driver.push_back(devices[position]);

    const std::vector<std::size_t> first = first_of_same_hardware(by_driver);
    std::vector<std::size_t> distinct;
    for (std::size_t i = 0; i < first.size(); ++i)
        if (first[i] == i) distinct.push_back(i);
    std::ranges::stable_sort(distinct, is_better_hardware, [&](std::size_t at) { return by_driver[at]; });

    std::vector<ranked_device> ranked;
    std::size_t next_alias = distinct.size();
    for (std::size_t hardware = 0; hardware < distinct.size(); ++hardware)
        for (std::size_t i = 0; i < first.size(); ++i)
            if (first[i] == distinct[hardware])
                ranked.push_back(
                    {first[i] == i ? hardware : next_alias++, hardware, positions[i], by_driver[i]});
    return ranked;
}

} // namespace yoke::detail
