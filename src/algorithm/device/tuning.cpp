#include "algorithm/device/tuning.hpp"
#include "algorithm/device/tuning_knobs.hpp"
#include "base/text.hpp"

#include "base/fail.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <string>
#include <vector>

namespace yoke::detail {
namespace {

/// From `./dev bench tuning` on an H200.
constexpr tuning hopper{
    .group_memory = 48 * kib,
    .look_back_bits = 4,
    .look_back_spacing = 4,
    .patience = 16384,
    .reduce = {.warps = 16, .rows = 8, .registers = 64},
    .scan = {.warps = 8, .rows = 11, .registers = 64},
    .copy_if = {.warps = 8, .rows = 11, .registers = 64},
    .runs = {.warps = 8, .rows = 7, .registers = 48},
    .histogram = {.warps = 32, .rows = 2},
    .merge = {.warps = 8, .rows = 31},
    .binning = {.warps = 8, .rows = 4},
    .sort = {.warps = 8, .rows = 32, .registers = 80},
    .pairs = {.warps = 8, .rows = 44, .registers = 128},
    .wide_sort = {.warps = 8, .rows = 30, .registers = 128},
    .wide_pairs = {.warps = 8, .rows = 30, .registers = 128},
};

/// The local memory of one of NVIDIA's compute units, which its driver does not tell.
std::size_t unit_memory(unsigned compute_capability) {
    switch (compute_capability) {
    case 50:
    case 53:
    case 60:
    case 62:
    case 75:
        return 64 * kib;
    case 80:
    case 87:
        return 164 * kib;
    case 90:
    case 100:
    case 103:
    case 110:
        return 228 * kib;
    default:
        return 96 * kib;
    }
}

struct named_tile {
    const char* name;
    tile_tuning tuning::* tile;
};

constexpr std::array<named_tile, 12> named_tiles{{{"reduce", &tuning::reduce},
                                                  {"scan", &tuning::scan},
                                                  {"copy_if", &tuning::copy_if},
                                                  {"runs", &tuning::runs},
                                                  {"histogram", &tuning::histogram},
                                                  {"merge", &tuning::merge},
                                                  {"binning", &tuning::binning},
                                                  {"indirect", &tuning::indirect},
                                                  {"sort", &tuning::sort},
                                                  {"pairs", &tuning::pairs},
                                                  {"wide_sort", &tuning::wide_sort},
                                                  {"wide_pairs", &tuning::wide_pairs}}};

} // namespace

std::vector<tuning_knob> knobs_of(tuning& numbers) {
    std::vector<tuning_knob> knobs{{"groups_per_unit", &numbers.groups_per_unit, 1, 256},
                                   {"runs_per_unit", &numbers.runs_per_unit, 1, 256},
                                   {"shortest_run", &numbers.shortest_run, 1, 1U << 30},
                                   {"cached_run", &numbers.cached_run, 1, 1U << 30},
                                   {"small_sort", &numbers.small_sort, 0, 16384},
                                   {"surveyed_sort", &numbers.surveyed_sort, 0, 1U << 31},
                                   {"least_sort_tiles", &numbers.least_sort_tiles, 1, 1U << 20},
                                   {"short_sort_rows", &numbers.short_sort_rows, 1, 48},
                                   {"group_memory", &numbers.group_memory, 8192, 1U << 18},
                                   {"sub_group", &numbers.sub_group, 0, 128},
                                   {"look_back_bits", &numbers.look_back_bits, 1, 5},
                                   {"middling_merge_rows", &numbers.middling_merge_rows, 1, 48},
                                   {"short_scan_tiles", &numbers.short_scan_tiles, 0, 1024},
                                   {"self_cutting_tiles", &numbers.self_cutting_tiles, 0, 1024},
                                   {"short_merge_rows", &numbers.short_merge_rows, 1, 48},
                                   {"patience", &numbers.patience, 1, 1U << 30},
                                   {"stalled_tiles", &numbers.stalled_tiles, 0, 1U << 30},
                                   {"gathered_sort", &numbers.gathered_sort, 0, 1U << 31},
                                   {"sort_stage", &numbers.sort_stage, 8192, 1U << 18},
                                   {"look_back_spacing", &numbers.look_back_spacing, 1, 32},
                                   {"move_bin", &numbers.move_bin, 0, 1U << 30},
                                   {"partner_span", &numbers.partner_span, 1, 1024}};
    for (const auto& [name, member] : named_tiles) {
        tile_tuning& tile = numbers.*member;
        knobs.push_back({std::string(name) + ".warps", &tile.warps, 1, 32});
        knobs.push_back({std::string(name) + ".rows", &tile.rows, 1, 48});
        knobs.push_back({std::string(name) + ".registers", &tile.registers, 0, 255});
    }
    return knobs;
}

namespace {

void turn_knob(const std::vector<tuning_knob>& knobs, std::string_view change) {
    const std::size_t equals = std::min(change.find('='), change.size());
    const std::string_view name = without_blanks(change.substr(0, equals));
    const auto knob = std::ranges::find(knobs, name, &tuning_knob::name);
    if (knob == knobs.end()) {
        std::string names;
        for (const tuning_knob& known : knobs) names += (names.empty() ? "" : ", ") + known.name;
        fail<argument_error>("YOKE_TUNING: '{}' is not one of {}", name, names);
    }
    const std::string_view text = without_blanks(change.substr(std::min(equals + 1, change.size())));
    const std::optional<std::size_t> value = as_integer(text);
    if (!value || *value < knob->least || *value > knob->most)
        fail<argument_error>("YOKE_TUNING: {} is '{}', but must be a whole number from {} to {}", name, text,
                             knob->least, knob->most);
    *knob->value = *value;
}

} // namespace

void limit_groups(tuning& numbers, std::size_t most_items) {
    const std::size_t most_warps = std::max<std::size_t>(most_items / 32, 1);
    for (const named_tile& each : named_tiles)
        if ((numbers.*each.tile).warps > most_warps) (numbers.*each.tile).warps = std::bit_floor(most_warps);
}

tuning built_in_tuning(const device_facts& device, bool has_ptx) {
    const unsigned compute_capability = has_ptx ? device.nvidia_compute_capability : 0;
    tuning numbers = has_ptx ? hopper : tuning{};
    if (device.kind != device_kind::cpu) // Every key is compared with every other, on all units.
        numbers.small_sort =
            static_cast<std::size_t>((has_ptx ? 512 : 256) * std::sqrt(device.compute_units));
    // While one group waits for memory or for a note, others on its unit must have work.
    numbers.group_memory = compute_capability == 0
                               ? std::min(device.local_memory * 2 / 3, 32 * kib)
                               : std::min(numbers.group_memory, unit_memory(compute_capability) / 3);
    // No driver tells the size of the last cache, which differs tenfold between cards. An H100's is 50 MB.
    if (compute_capability == 90) numbers.move_bin = 8 << 20;
    return numbers;
}

void change_tuning(tuning& numbers, std::string_view changes) {
    const std::vector<tuning_knob> knobs = knobs_of(numbers);
    while (!changes.empty()) {
        const std::string_view change = changes.substr(0, changes.find(','));
        changes.remove_prefix(std::min(changes.size(), change.size() + 1));
        if (!without_blanks(change).empty()) turn_knob(knobs, change);
    }
}

} // namespace yoke::detail
