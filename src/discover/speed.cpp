#include "discover/speed.hpp"

#include "base/hash.hpp"
#include "base/log.hpp"
#include "base/sizes.hpp"
#include "discover/saved_findings.hpp"
#include "discover/speed.cl.hpp"
#include "yoke/ocl/queue.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <map>
#include <mutex>

namespace yoke::detail {
namespace {

bool are_unlike_cards(const device_facts& a, const device_facts& b) {
    return a.kind == b.kind && a.kind != device_kind::cpu && a.kind != device_kind::other &&
           (a.name != b.name || a.vendor != b.vendor);
}

std::uint64_t bytes_a_second(const ocl::device& device, const device_facts& facts) {
    using clock = std::chrono::steady_clock;
    constexpr std::size_t beyond_any_cache = 512 * mib;
    constexpr std::chrono::milliseconds time_to_wake(50); // an idle card runs on a low clock
    const std::size_t bytes =
        std::bit_floor(std::min({beyond_any_cache, facts.max_allocation, facts.global_memory / 16}));

    const ocl::context context(device);
    const ocl::queue queue(context, device);
    const ocl::buffer words(context, bytes);
    const auto program = ocl::program::from_source(context, embedded::speed_cl);
    program.build();
    const ocl::kernel pass_over(program, "pass_over");
    pass_over.set_args(words);
    const ocl::nd_range range{bytes / sizeof(cl_uint4), std::bit_floor(std::min<std::size_t>(
                                                            256, pass_over.work_group(device).max_size))};
    queue.fill(words, 0, bytes, cl_uint{0}).wait();
    queue.launch(pass_over, range).wait(); // a driver may compile at the first launch

    // The best pass counts, since others may be using the card.
    std::chrono::duration<double> best = std::chrono::hours(1);
    const clock::time_point end = clock::now() + time_to_wake;
    for (int pass = 0; pass < 3 || clock::now() < end; ++pass) {
        const clock::time_point start = clock::now();
        queue.launch(pass_over, range).wait();
        best = std::min<std::chrono::duration<double>>(best, clock::now() - start);
    }
    return static_cast<std::uint64_t>(2 * static_cast<double>(bytes) / best.count());
}

/// 0 if a call fails, which is not saved.
std::uint64_t saved_or_new_speed(std::uint64_t key, const ocl::device& device, const device_facts& facts) {
    if (const auto saved = saved_finding(cache_section::rates, key))
        return std::strtoull(saved->c_str(), nullptr, 10);
    try {
        const std::uint64_t speed = bytes_a_second(device, facts);
        log(log_topic::devices, "'{}' reads and writes {} a second", facts.name, format_bytes(speed));
        save_finding(cache_section::rates, key, std::to_string(speed));
        return speed;
    } catch (const error& failure) {
        log(log_topic::devices, "cannot measure '{}': {}", facts.name, failure.what());
        return 0;
    }
}

} // namespace

int standing_of(device_kind kind) {
    using enum device_kind;
    static constexpr std::array worst_first{other, cpu, integrated_gpu, accelerator, discrete_gpu};
    return static_cast<int>(std::ranges::find(worst_first, kind) - worst_first.begin());
}

double expected_speed(const device_facts& device) {
    const auto units = static_cast<double>(device.compute_units);
    // Drivers give one processor different clocks, and seldom fill its vectors.
    if (device.kind == device_kind::cpu || device.kind == device_kind::other) return units * 4 * 3000;
    const double lanes = device.nvidia_compute_capability != 0 ? 128
                         : device.vendor.starts_with("Intel")  ? 8
                                                               : 64;
    return units * lanes * static_cast<double>(std::max<std::size_t>(device.clock, 1000));
}

std::vector<double> speeds_of(std::span<const device_facts* const> devices, const speed_meter& measure) {
    std::vector<double> speeds;
    speeds.reserve(devices.size());
    for (const device_facts* device : devices) {
        const auto is_unlike = [&](const device_facts* other) { return are_unlike_cards(*device, *other); };
        speeds.push_back(
            std::ranges::any_of(devices, is_unlike)
                ? measure(speeds.size())
                : static_cast<double>(device->compute_units * std::max<std::size_t>(device->clock, 1)));
    }
    return speeds;
}

double measured_speed(const ocl::device& device, const device_facts& facts) {
    static auto* const mutex = new std::mutex;
    static auto* const known = new std::map<std::uint64_t, std::uint64_t>;
    // Slices of one card have its name, but their own share of its memory.
    const std::uint64_t key =
        stable_hash(std::to_string(facts.compute_units), finding_key(facts, embedded::speed_cl));
    const std::lock_guard lock(*mutex);
    if (!known->contains(key)) known->emplace(key, saved_or_new_speed(key, device, facts));
    return std::max(static_cast<double>(known->at(key)), 1.0);
}

} // namespace yoke::detail
