/// The only file that includes nlohmann-json, which is slow to compile.
#include "cli/json_text.hpp"

#include <nlohmann/json.hpp>

namespace yoke::cli {
namespace {

using json = nlohmann::ordered_json;

std::string dumped(const json& object) {
    return object.dump(2, ' ', false, json::error_handler_t::replace) + "\n";
}

json text_or_null(const std::string& text) {
    return text.empty() ? json() : json(text);
}

json json_of(const listed_device& device) {
    return {{"index", device.index},
            {"name", device.name},
            {"platform", device.platform},
            {"type", name_of(device.kind)},
            {"vendor", device.vendor},
            {"driver_version", device.driver_version},
            {"compute_units", device.compute_units},
            {"memory_bytes", device.memory_bytes},
            {"fp64", device.fp64},
            {"svm", device.svm},
            {"uuid", text_or_null(device.uuid)},
            {"pci", text_or_null(device.pci)}};
}

void add_details(json& device, const device_details& details) {
    for (const device_property& property : details.properties)
        device["properties"][property.name] = {
            {"value", std::visit([](const auto& value) { return json(value); }, property.value)},
            {"text", property.text},
            {"description", property.description}};
    for (const measurement& figure : details.measured) {
        const char* unit = figure.in == measurement::unit::seconds ? "_seconds" : "_bytes_per_second";
        device["measured"][std::string(figure.name) + unit] = figure.value;
    }
}

json json_of(const model_build& build) {
    json diagnostics = json::array();
    for (const diagnostic& each : build.log.diagnostics)
        diagnostics.push_back({{"file", each.file},
                               {"line", each.line},
                               {"column", each.column},
                               {"severity", each.severity},
                               {"message", each.message}});
    json kernels = json::array();
    for (const kernel_summary& kernel : build.kernels)
        kernels.push_back({{"name", kernel.name},
                           {"signature", kernel.signature},
                           {"work_group_limit", kernel.work_group_limit},
                           {"required_work_group",
                            kernel.required_work_group.empty() ? json() : json(kernel.required_work_group)},
                           {"preferred_multiple", kernel.preferred_multiple},
                           {"local_memory_bytes", kernel.local_bytes},
                           {"private_memory_bytes", kernel.private_bytes}});
    return {{"device", build.device.name}, {"platform", build.device.platform}, {"indices", build.indices},
            {"ok", build.succeeded},       {"diagnostics", diagnostics},        {"log", build.log.text},
            {"kernels", kernels}};
}

json json_of(const tuned_group& group) {
    json gains = json::array();
    for (const tuning_gain& gain : group.gains)
        gains.push_back({{"call", gain.call},
                         {"elements", gain.elements},
                         {"built_in_seconds", gain.built_in_seconds},
                         {"tuned_seconds", gain.tuned_seconds}});
    json dropped = json::array();
    for (const auto& [numbers, reason] : group.dropped)
        dropped.push_back({{"numbers", numbers}, {"reason", reason}});
    return {{"name", group.name},
            {"numbers", text_or_null(group.numbers)},
            {"gains", gains},
            {"tried", group.tried},
            {"dropped", dropped},
            {"ran_out_of_time", group.ran_out_of_time},
            {"failure", text_or_null(group.failure)}};
}

} // namespace

std::string json_text(const run_report& report) {
    json workers = json::array();
    for (const run_report::share& share : report.workers)
        workers.push_back({{"device", share.device},
                           {"items", share.items},
                           {"chunks", share.chunks},
                           {"seconds", share.seconds},
                           {"note", text_or_null(share.note)}});
    return dumped({{"workers", workers},
                   {"not_split_because", text_or_null(report.not_split_because.value_or(""))},
                   {"notes", report.notes},
                   {"builds", {{"compiled", report.builds.compiled}, {"cached", report.builds.cached}}},
                   {"seconds", report.seconds}});
}

std::string json_text(const explanation& launch) {
    json arguments = json::array();
    for (const explanation::data& each : launch.arguments)
        arguments.push_back({{"name", each.name},
                             {"is_read", each.is_read},
                             {"is_written", each.is_written},
                             {"is_sliced", each.is_sliced},
                             {"footprint", each.footprint},
                             {"sample_bounds", each.sample_bounds},
                             {"bounds", each.bounds}});
    return dumped({{"kernel", launch.kernel},
                   {"global", launch.global},
                   {"local", launch.local},
                   {"dimension", launch.dimension},
                   {"sample", launch.sample},
                   {"arguments", arguments},
                   {"not_split_because", text_or_null(launch.not_split_because.value_or(""))},
                   {"notes", launch.notes}});
}

std::string json_text(const device_listing& listing, const std::vector<device_details>& details) {
    json devices = json::array();
    for (const listed_device& device : listing.devices) {
        devices.push_back(json_of(device));
        devices.back()["tuning"] = text_or_null(kept_tuning(device));
        json& aliases = devices.back()["aliases"] = json::array();
        for (const listed_device& alias : device.aliases) aliases.push_back(json_of(alias));
        if (!details.empty()) add_details(devices.back(), details.at(devices.size() - 1));
    }
    json skipped = json::array();
    for (const auto& [platform, reason] : listing.skipped)
        skipped.push_back({{"platform", platform}, {"reason", reason}});
    return dumped({{"devices", devices}, {"skipped", skipped}});
}

std::string json_text(const std::vector<model_build>& builds, const std::vector<std::string>& saved) {
    json report{{"ok", true}, {"builds", json::array()}, {"saved", saved}};
    for (const model_build& build : builds) {
        report["builds"].push_back(json_of(build));
        if (!build.succeeded) report["ok"] = false;
    }
    return dumped(report);
}

std::string json_text(const std::vector<finding_section>& sections) {
    json report{{"ok", true}, {"checks", json::array()}};
    for (const auto& [title, findings] : sections) {
        for (const finding& result : findings) {
            report["checks"].push_back({{"section", title},
                                        {"check", result.check},
                                        {"subject", result.subject},
                                        {"status", word_for(result.status)},
                                        {"detail", text_or_null(result.detail)},
                                        {"fix", text_or_null(result.fix)}});
            if (result.status == check_status::fail) report["ok"] = false;
        }
    }
    return dumped(report);
}

std::string json_text(const cache_summary& cache) {
    return dumped({{"folder", text_or_null(cache.folder)},
                   {"kernels", cache.kernels},
                   {"summaries", cache.summaries},
                   {"rates", cache.rates},
                   {"bytes", cache.bytes},
                   {"limit_bytes", cache.limit}});
}

std::string json_text(const std::vector<listed_device>& devices, const std::vector<tuning_report>& reports) {
    json all = json::array();
    for (std::size_t i = 0; i < devices.size(); ++i) {
        json& device = all.emplace_back(json_of(devices[i]));
        device["tuning"] = text_or_null(reports[i].numbers);
        device["is_kept"] = reports[i].is_kept;
        json& groups = device["groups"] = json::array();
        for (const tuned_group& group : reports[i].groups) groups.push_back(json_of(group));
    }
    return dumped({{"devices", all}});
}

} // namespace yoke::cli
