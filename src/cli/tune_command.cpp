#include "cli/commands.hpp"
#include "cli/devices/chosen_devices.hpp"
#include "cli/json_text.hpp"
#include "cli/refuse.hpp"
#include "cli/run/numbers.hpp"
#include "cli/text_table.hpp"

#include <algorithm>
#include <tuple>

namespace yoke::cli {
namespace {

/// Like devices share their numbers, so the first stands for them all.
std::vector<listed_device> models_among(const std::vector<listed_device>& devices) {
    const auto model = [](const listed_device& device) {
        return std::tie(device.name, device.platform, device.driver_version, device.compute_units);
    };
    std::vector<listed_device> models;
    for (const listed_device& device : devices)
        if (std::ranges::count(models, model(device), model) == 0) models.push_back(device);
    return models;
}

std::string verdict_on(const tuned_group& group) {
    if (!group.failure.empty()) return "failed: " + group.failure;
    if (group.ran_out_of_time) return "out of time";
    return fmt::format("{} ({} tried)", group.numbers.empty() ? "as built in" : group.numbers, group.tried);
}

std::string lines_of(const tuned_group& group) {
    std::vector<table_row> rows;
    rows.reserve(group.gains.size() + group.dropped.size());
    for (const tuning_gain& gain : group.gains)
        rows.push_back(
            {gain.call, fmt::format("{} elements", gain.elements),
             fmt::format("{:.4f} -> {:.4f} ms", gain.built_in_seconds * 1e3, gain.tuned_seconds * 1e3),
             fmt::format("{:.2f} times as fast", gain.built_in_seconds / gain.tuned_seconds)});
    for (const auto& [numbers, reason] : group.dropped)
        rows.push_back({fmt::format("dropped {}: {}", numbers, reason.substr(0, reason.find('\n')))});
    return fmt::format("  {:<11} {}\n", group.name, verdict_on(group)) + aligned(rows, "    ");
}

std::string lines_of(const listed_device& device, const tuning_report& report) {
    std::string text = fmt::format("{}: {} ({})\n", device.index, device.name, device.platform);
    for (const tuned_group& group : report.groups) text += lines_of(group);
    if (report.numbers.empty()) return text + "  uses the built-in numbers\n";
    if (report.is_kept) return text + fmt::format("  uses {}\n", report.numbers);
    return text +
           fmt::format("  the cache is off or cannot be written; to use the winners, set YOKE_TUNING={}\n",
                       report.numbers);
}

tuning_request request_of(const tune_call& tune, std::size_t devices) {
    const auto number = [](const char* flag, const std::string& text) {
        return concerning(flag + text, [&] { return parse_sizes(text, 1).front(); });
    };
    tuning_request request{.groups = tune.only};
    if (tune.seconds)
        request.seconds =
            static_cast<double>(number("--seconds ", *tune.seconds)) / static_cast<double>(devices);
    if (tune.elements) request.elements = number("--elements ", *tune.elements);
    return request;
}

} // namespace

outcome perform(const tune_call& tune) {
    if (tune.show && tune.forget) refuse("give --show or --forget, not both");
    if ((tune.show || tune.forget) && (tune.seconds || tune.elements || !tune.only.empty()))
        refuse("--show and --forget measure nothing, so they take no --only, --seconds or --elements");
    // First, since a device is not listed while its tuned numbers fail the self-test.
    if (tune.forget && !tune.devices) forget_tuning();
    const std::vector<listed_device> devices =
        models_among(list_devices(selector_in_force(tune.devices).value_or("all")).devices);
    if (devices.empty()) throw no_device("no chosen device works; 'yoke doctor' says why");

    tuning_request request = request_of(tune, devices.size());
    std::vector<tuning_report> reports;
    outcome ending;
    for (const listed_device& device : devices) {
        if (tune.forget) forget_tuning(device);
        request.on_group = [&](const tuned_group& group) {
            fmt::print(stderr, "yoke: device {}, {}: {}\n", device.index, group.name, verdict_on(group));
            if (!group.failure.empty()) ending.status = exit_status::job_failed;
        };
        reports.push_back(tune.show || tune.forget ? tuning_report{.numbers = kept_tuning(device)}
                                                   : yoke::tune(worker_of(device), request));
        ending.text += lines_of(device, reports.back());
    }
    const auto is_empty = [](const tuning_report& report) { return report.groups.empty(); };
    if (!tune.only.empty() && std::ranges::all_of(reports, is_empty))
        refuse("no chosen device has {} to tune: CPUs have only cpu_runs, and GPUs all the others",
               joined(tune.only));
    if (tune.json) ending.text = json_text(devices, reports);
    return ending;
}

} // namespace yoke::cli
