#include "algorithm/tune/knob_groups.hpp"

#include "algorithm/device/tuning_knobs.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace yoke::detail {

const std::vector<knob_group>& knob_groups() {
    namespace w = workloads;
    using enum kernel_shape;
    using u8 = std::uint8_t;
    using u32 = std::uint32_t;
    using u64 = std::uint64_t;
    static const std::vector<knob_group> groups{
        {"sort", gpu, {"sort."}, {w::sort<u32>}, {}},
        {"scan", gpu, {"scan."}, {w::scan<u32>}, {w::scan<u8>, w::scan<u64>}},
        {"copy_if", gpu, {"copy_if."}, {w::copy_if<u32>}, {w::copy_if<u8>, w::copy_if<u64>}},
        {"reduce", gpu, {"reduce."}, {w::sum<float>}, {w::sum<u64>}},
        {"histogram", gpu, {"histogram."}, {w::histogram}, {}},
        {"pairs", gpu, {"pairs."}, {w::sort_by_key<u32>}, {}},
        {"wide_sort", gpu, {"wide_sort."}, {w::sort<u64>}, {}},
        {"wide_pairs", gpu, {"wide_pairs."}, {w::sort_by_key<u64>}, {}},
        {"runs", gpu, {"runs."}, {w::reduce_by_key<u32>}, {w::reduce_by_key<u64>}},
        {"merge", gpu, {"merge."}, {w::sort_by_comparison<u32>}, {w::sort_by_comparison<u64>}},
        {"binning",
         gpu,
         {"move_bin", "binning."},
         {w::shuffled_scatter<u32>},
         {w::shuffled_scatter<u64>, w::shuffled_gather}},
        {"indirect",
         gpu,
         {"indirect."},
         {w::shuffled_gather, w::ordered_scatter},
         {w::shuffled_scatter<u64>}},
        {"sets", gpu, {"partner_span"}, {w::set_intersection}, {}},
        {"look_back", gpu, {"look_back_bits", "look_back_spacing"}, {w::scan<u32>, w::copy_if<u32>}, {}},
        {"memory",
         gpu,
         {"group_memory"},
         {w::sort<u32>, w::scan<u32>},
         {w::copy_if<u32>, w::sort_by_key<u32>, w::sort<u64>, w::sort_by_key<u64>}},
        {"groups",
         gpu,
         {"groups_per_unit"},
         {w::sum<float>, w::histogram},
         {w::sort<u32>, w::shuffled_scatter<u32>}},
        {"cpu_runs",
         cpu,
         {"runs_per_unit", "shortest_run", "cached_run"},
         {w::sum<float>, w::scan<u32>, w::sort<u32>},
         {w::copy_if<u32>, w::histogram}},
    };
    return groups;
}

namespace {

constexpr std::size_t registers_of_a_unit = 65'536; ///< On every card that understands our PTX.
constexpr std::size_t uncapped_registers = 256;

/// The values that lie `steps` rungs below and above `value`, which need not be on the ladder.
std::vector<std::size_t> rungs_around(const std::vector<std::size_t>& ladder, std::size_t value, int steps) {
    std::vector<std::size_t> found;
    const auto [lower, upper] = std::ranges::equal_range(ladder, value);
    if (lower - ladder.begin() >= steps) found.push_back(lower[-steps]);
    if (ladder.end() - upper >= steps) found.push_back(upper[steps - 1]);
    return found;
}

std::vector<std::size_t> values_near(const tuning_knob& knob, int steps, const algorithm_form& form) {
    const std::size_t value = *knob.value;
    if (knob.name.ends_with(".warps")) return rungs_around({1, 2, 4, 8, 12, 16, 24, 32}, value, steps);
    if (knob.name.ends_with(".rows")) {
        // An odd number was chosen for the banks of local memory, and stays odd.
        const std::size_t distance =
            (value < 5 ? 1 : round_up(value / 4, 2)) * static_cast<std::size_t>(steps);
        return {value - std::min(value, distance), value + distance};
    }
    if (knob.name.ends_with(".registers")) {
        if (!form.ptx) return {};
        // A small kernel needs fewer than the highest caps, so the first step from none goes further.
        if (value == 0) return {steps == 1 ? std::size_t{64} : 40};
        auto caps = rungs_around({32, 40, 48, 64, 80, 96, 128, 168, uncapped_registers}, value, steps);
        std::ranges::replace(caps, uncapped_registers, 0);
        return caps;
    }
    // It also sets the largest array whose positions are grouped, which two sizes cannot judge.
    if (knob.name == "move_bin")
        return value == 0 && steps == 1 ? std::vector{mib / 2, 2 * mib, 8 * mib} : std::vector<std::size_t>{};
    return {value >> steps, value << steps};
}

/// A group that may want more registers than a unit has could fail only for another type than was tried.
bool registers_suffice(tuning numbers) {
    std::size_t items = 0;
    for (const tuning_knob& knob : knobs_of(numbers)) {
        if (knob.name.ends_with(".warps")) items = tile_tuning{.warps = *knob.value}.group_size();
        if (knob.name.ends_with(".registers") && items * *knob.value > registers_of_a_unit) return false;
    }
    return true;
}

} // namespace

bool knob_group::has_knob(std::string_view knob) const {
    return std::ranges::any_of(knobs, [&](const std::string& own) {
        return own.ends_with('.') ? knob.starts_with(own) : knob == own;
    });
}

std::vector<tuning> neighbours_of(tuning from, const knob_group& group, int steps, const algorithm_form& form,
                                  const device_facts& device) {
    const std::size_t most_warps = device.longest_group() / tile_tuning{.warps = 1}.group_size();
    std::vector<tuning> found;
    for (const tuning_knob& knob : knobs_of(from)) {
        if (!group.has_knob(knob.name)) continue;
        const std::size_t own = *knob.value;
        const std::size_t most = knob.name.ends_with(".warps") ? std::min(knob.most, most_warps) : knob.most;
        for (const std::size_t value : values_near(knob, steps, form)) {
            *knob.value = value;
            if (value != own && value >= knob.least && value <= most && registers_suffice(from))
                found.push_back(from);
        }
        *knob.value = own;
    }
    return found;
}

tuning with_knobs_of(tuning numbers, const knob_group& group, tuning source) {
    const std::vector<tuning_knob> to = knobs_of(numbers);
    const std::vector<tuning_knob> from = knobs_of(source);
    for (std::size_t i = 0; i < to.size(); ++i)
        if (group.has_knob(to[i].name)) *to[i].value = *from[i].value;
    return numbers;
}

std::string changes_between(tuning from, tuning to) {
    const std::vector<tuning_knob> before = knobs_of(from);
    const std::vector<tuning_knob> after = knobs_of(to);
    std::string text;
    for (std::size_t i = 0; i < after.size(); ++i)
        if (*after[i].value != *before[i].value)
            text += fmt::format("{}{}={}", text.empty() ? "" : ",", after[i].name, *after[i].value);
    return text;
}

} // namespace yoke::detail
