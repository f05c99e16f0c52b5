#include "platform/team_device.hpp"

#include "base/fail.hpp"
#include "base/log.hpp"
#include "base/settings.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "discover/selection.hpp"
#include "launch/team_builds.hpp"
#include "ocl/support.hpp"
#include "team/registry.hpp"

#include <charconv>
#include <cstdio>

namespace yoke::detail::icd {
namespace {

team weighted_as_asked(const team& all) {
    const std::optional<std::string> setting = environment("YOKE_WEIGHTS");
    if (!setting) return all;
    std::vector<double> weights;
    for (const std::string& word : split_driver_list(*setting, ',')) {
        const std::string number(without_blanks(word));
        const char* const end = number.data() + number.size();
        if (number.empty() || std::from_chars(number.data(), end, weights.emplace_back()).ptr != end)
            fail<argument_error>("YOKE_WEIGHTS is '{}', but takes numbers with commas between", *setting);
    }
    const team checked = all.with_weights(weights);
    std::vector<worker> members;
    for (std::size_t i = 0; i < checked.size(); ++i)
        if (weights[i] > 0) members.push_back(checked[i]);
    std::erase(weights, 0.0);
    return members.size() == 1 ? team(members) : team(members).with_weights(weights);
}

std::size_t memory_limit_as_asked() {
    const std::optional<std::string> setting = environment("YOKE_MEMORY_LIMIT");
    if (!setting) return SIZE_MAX;
    const std::size_t count = as_integer(*setting).value_or(0);
    if (count == 0)
        fail<argument_error>("YOKE_MEMORY_LIMIT is '{}', but takes a positive number of MiB", *setting);
    return saturated_product(count, mib);
}

bool has_a_second(const team& workers) {
    const auto keeps_up = [&](const worker& each) {
        return !is_far_slower(each.state()->facts(), likely_best(workers));
    };
    return !workers.weights().empty() || std::ranges::count_if(workers, keeps_up) > 1;
}

/// The application will only see that there is no device, so a user who has asked for one is told why.
team_device* look_for_team() {
    try {
        return new team_device(weighted_as_asked(team(workers_for(default_devices()))));
    } catch (const error& failure) {
        if (environment("YOKE_DRIVERS") || dynamic_cast<const argument_error*>(&failure) != nullptr)
            std::fprintf(stderr, "yoke: %s\n", failure.what());
        log(log_topic::devices, "the platform has no device: {}", failure.what());
        return nullptr;
    }
}

} // namespace

cl_platform_id the_platform() {
    static object_head head{.kind = CL_INVALID_PLATFORM};
    return reinterpret_cast<cl_platform_id>(&head);
}

cl_device_id the_device() {
    static object_head head{.kind = CL_INVALID_DEVICE};
    return reinterpret_cast<cl_device_id>(&head);
}

team_device* team_device::find() {
    static team_device* const found = look_for_team(); // never destroyed: calls go on during exit
    return found;
}

team_device::team_device(const team& members)
    : workers(members), lead(members[0]), may_share(has_a_second(members)),
      shares_by_speed(may_share && members.weights().empty()), sizes(lead->facts()),
      memory_limit(memory_limit_as_asked()) {
    has_uneven_groups =
        lead->device().find_info<cl_bool>(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT).value_or(CL_FALSE) !=
        CL_FALSE;
}

void team_device::start() const {
    if (may_share)
        for (const worker& each : workers) each.state()->start_in_background();
    lead->context();
    if (workers.weights().empty() && memory_limit == SIZE_MAX) return;
    for (const worker& each : workers)
        each.limit_memory(std::min(memory_limit, each.state()->facts().global_memory));
}

} // namespace yoke::detail::icd
