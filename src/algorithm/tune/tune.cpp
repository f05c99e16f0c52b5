#include "yoke/algorithm/tune.hpp"

#include "algorithm/device/kept_tuning.hpp"
#include "algorithm/tune/knob_search.hpp"
#include "base/fail.hpp"
#include "compile/cache_files.hpp"
#include "discover/selection.hpp"
#include "team/worker_state.hpp"

#include <algorithm>
#include <cmath>

namespace yoke {
namespace detail {
namespace {

constexpr std::size_t least_tuned_elements = 1000;
constexpr std::size_t most_tuned_elements = 100'000'000;
constexpr double most_tuning_seconds = 86'400;

/// The calls of one group hold up to about this much for each element at once.
constexpr std::size_t tuning_bytes_each = 192;

void check_request(const tuning_request& request) {
    if (const auto changes = environment("YOKE_TUNING"))
        fail<argument_error>("YOKE_TUNING is '{}', which would override the numbers that are tried; unset it",
                             *changes);
    if (std::isnan(request.seconds) || request.seconds <= 0 || request.seconds > most_tuning_seconds)
        fail<argument_error>("the time limit is {} s, but must be more than 0 and at most {}",
                             request.seconds, most_tuning_seconds);
    if (request.elements != 0 &&
        (request.elements < least_tuned_elements || request.elements > most_tuned_elements))
        fail<argument_error>("the size is {} elements, but must be from {} to {}", request.elements,
                             least_tuned_elements, most_tuned_elements);
    for (const std::string& name : request.groups) {
        if (std::ranges::count(knob_groups(), name, &knob_group::name) != 0) continue;
        std::string names;
        for (const knob_group& group : knob_groups()) names += (names.empty() ? "" : ", ") + group.name;
        fail<argument_error>("there is nothing called '{}' to tune, only {}", name, names);
    }
}

/// More than the last cache holds, and no multiple of a tile.
std::size_t elements_to_tune(const worker& device) {
    const bool is_card = device.properties().kind == device_kind::discrete_gpu;
    const memory_usage memory = device.memory();
    const std::size_t room = (memory.limit - std::min(memory.limit, memory.in_use)) / tuning_bytes_each;
    return std::clamp<std::size_t>(room, least_tuned_elements, is_card ? 24'000'000 : 6'000'000) | 1;
}

std::vector<const knob_group*> groups_to_tune(const tuning_request& request, kernel_shape shape) {
    std::vector<const knob_group*> chosen;
    for (const knob_group& group : knob_groups())
        if (group.shape == shape &&
            (request.groups.empty() || std::ranges::count(request.groups, group.name) != 0))
            chosen.push_back(&group);
    return chosen;
}

algorithm_form built_in_form(const device_facts& device) {
    const tuning_trial with_none_kept(nullptr);
    return form_for(device);
}

device_facts facts_of_listed(const listed_device& device) {
    return select_devices(std::to_string(device.index)).front().facts;
}

} // namespace
} // namespace detail

tuning_report tune(const worker& device, const tuning_request& request) {
    using namespace detail;
    using clock = std::chrono::steady_clock;
    check_request(request);
    const auto end = clock::now() + std::chrono::duration_cast<clock::duration>(
                                        std::chrono::duration<double>(request.seconds));
    const worker_pin pin(device);
    const device_facts& facts = pin->facts();
    algorithm_form form = built_in_form(facts);
    const tuning built_in = form.numbers;
    tuning numbers = form_for(facts).numbers;
    tuning_report report{.numbers = changes_between(built_in, numbers)};
    const std::vector<const knob_group*> groups = groups_to_tune(request, form.shape);
    if (groups.empty()) return report;

    pin->require_tested_algorithms();
    const workload_input large(device, request.elements != 0 ? request.elements : elements_to_tune(device));
    const workload_input small(device, large.order.size() / 32 | 1);
    for (const knob_group* const group : groups) {
        const auto now = clock::now();
        const auto share = (end - now) / (std::ssize(groups) - std::ssize(report.groups));
        form.numbers = with_knobs_of(numbers, *group, built_in);
        const tuned_group& found = report.groups.emplace_back(
            now >= end ? tuned_group{.name = group->name, .ran_out_of_time = true}
                       : search_knobs(*group, {facts, form, small, large, now + share * 3 / 4, end}));
        if (!found.ran_out_of_time && found.failure.empty()) {
            numbers = form.numbers;
            change_tuning(numbers, found.numbers);
            report.numbers = changes_between(built_in, numbers);
            report.is_kept = keep_tuning(facts, report.numbers); // now, so that an interruption loses little
        }
        device.trim();
        if (request.on_group) request.on_group(found);
    }
    return report;
}

std::string kept_tuning(const listed_device& device) try {
    return std::string(detail::form_for(detail::facts_of_listed(device)).kept_changes);
} catch (const argument_error&) { // With a mistake in YOKE_KERNELS or YOKE_TUNING, no algorithm runs at all.
    return {};
}

void forget_tuning(const listed_device& device) {
    if (!detail::keep_tuning(detail::facts_of_listed(device), ""))
        detail::fail<error>("cannot remove the tuned numbers of '{}' from '{}'", device.name,
                            detail::cache_folder().value_or(""));
}

void forget_tuning() {
    detail::clear_section(detail::cache_section::tuning);
    detail::reread_kept_tuning();
}

} // namespace yoke
