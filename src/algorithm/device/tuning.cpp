#include "algorithm/device/tuning.hpp"
#include "algorithm/device/tuning_knobs.hpp"
#include "base/text.hpp"

#include "base/fail.hpp"

#include <algorithm>
#include <string>
#include <vector>

namespace yoke::detail {
namespace {

/// From `./dev bench tuning` on an H100.
constexpr tuning hopper{
    .small_sort = 2048,
    .sort_stage = 46 * 1024,
    .look_back_spacing = 16,
    .reduce = {.warps = 8, .rows = 4},
    .scan = {.warps = 16, .rows = 8, .registers = 64},
    .copy_if = {.warps = 16, .rows = 8, .registers = 64},
    .binning = {.warps = 8, .rows = 4},
    .sort = {.warps = 8, .rows = 32, .registers = 80},
    .pairs = {.warps = 8, .rows = 44, .registers = 128},
    .wide_sort = {.warps = 8, .rows = 30, .registers = 128},
    .wide_pairs = {.warps = 8, .rows = 30, .registers = 128},
};

} // namespace

std::vector<tuning_knob> knobs_of(tuning& numbers) {
    std::vector<tuning_knob> knobs{{"groups_per_unit", &numbers.groups_per_unit, 1, 256},
                                   {"runs_per_unit", &numbers.runs_per_unit, 1, 256},
                                   {"shortest_run", &numbers.shortest_run, 1, 1U << 30},
                                   {"small_sort", &numbers.small_sort, 0, 16384},
                                   {"gathered_sort", &numbers.gathered_sort, 0, 1U << 31},
                                   {"sort_stage", &numbers.sort_stage, 8192, 1U << 18},
                                   {"look_back_spacing", &numbers.look_back_spacing, 1, 32},
                                   {"move_bin", &numbers.move_bin, 0, 1U << 30},
                                   {"partner_span", &numbers.partner_span, 1, 1024}};
    const auto add = [&](const std::string& name, tile_tuning& tile, std::size_t least_warps) {
        knobs.push_back({name + ".warps", &tile.warps, least_warps, 32});
        knobs.push_back({name + ".rows", &tile.rows, 1, 48});
        knobs.push_back({name + ".registers", &tile.registers, 0, 255});
    };
    add("reduce", numbers.reduce, 1);
    add("scan", numbers.scan, 1);
    add("copy_if", numbers.copy_if, 1);
    add("runs", numbers.runs, 1);
    add("histogram", numbers.histogram, 1);
    add("merge", numbers.merge, 1);
    add("binning", numbers.binning, 1);
    add("indirect", numbers.indirect, 1);
    constexpr std::size_t one_item_per_digit = 8;
    add("sort", numbers.sort, one_item_per_digit);
    add("pairs", numbers.pairs, one_item_per_digit);
    add("wide_sort", numbers.wide_sort, one_item_per_digit);
    add("wide_pairs", numbers.wide_pairs, one_item_per_digit);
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

tuning built_in_tuning(unsigned compute_capability) {
    tuning numbers = compute_capability == 0 ? tuning{} : hopper;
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
