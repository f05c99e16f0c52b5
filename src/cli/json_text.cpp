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
                   {"builds", {{"compiled", report.builds.compiled}, {"cached", report.builds.cached}}},
                   {"seconds", report.seconds}});
}

std::string json_text(const device_listing& listing) {
    json devices = json::array();
    for (const listed_device& device : listing.devices) {
        devices.push_back(json_of(device));
        json& aliases = devices.back()["aliases"] = json::array();
        for (const listed_device& alias : device.aliases) aliases.push_back(json_of(alias));
    }
    json skipped = json::array();
    for (const auto& [platform, reason] : listing.skipped)
        skipped.push_back({{"platform", platform}, {"reason", reason}});
    return dumped({{"devices", devices}, {"skipped", skipped}});
}

std::string json_text(const cache_summary& cache) {
    return dumped({{"folder", text_or_null(cache.folder)},
                   {"kernels", cache.kernels},
                   {"rates", cache.rates},
                   {"bytes", cache.bytes},
                   {"limit_bytes", cache.limit}});
}

} // namespace yoke::cli
