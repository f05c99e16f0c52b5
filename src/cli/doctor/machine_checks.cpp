#include "cli/doctor/machine_checks.hpp"
#include "base/settings.hpp"

#include "cli/devices/chosen_devices.hpp"
#include "cli/doctor/device_labels.hpp"
#include "cli/doctor/missing_drivers.hpp"
#include "cli/doctor/probe.hpp"
#include "cli/text_table.hpp"
#include "os/command/process.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace yoke::cli {
namespace {

using label_list = std::vector<std::string>;

label_list without(label_list labels, const label_list& unwanted) {
    std::erase_if(labels, [&](const std::string& label) { return std::ranges::count(unwanted, label) != 0; });
    return labels;
}

label_list note_devices(const probe_channel& channel) {
    channel.begin("looking for devices");
    label_list labels;
    for (const labelled_device& each : devices_in_sight()) channel.note(labels.emplace_back(each.label));
    return labels;
}

label_list labels_in(const device_listing& listing) {
    label_list labels;
    for (const listed_device& device : listing.devices)
        labels.push_back(fmt::format("{}: {} ({})", device.index, device.name, device.platform));
    return labels;
}

finding on_variable(const std::string& setting, const label_list& hidden) {
    if (hidden.empty()) return {check_status::pass, "variable", setting, "it hides no device"};
    return {check_status::warning, "variable", setting, "it hides " + joined(hidden),
            "unset " + setting.substr(0, setting.find('='))};
}

void check_selection(const probe_channel& channel) {
    channel.begin("choosing devices");
    label_list used = labels_in(list_devices());
    if (used.empty())
        return channel.report(
            {check_status::fail, "team", "no device works", "",
             "mend what is told above, or install PoCL to use the CPU (Debian and Ubuntu: apt "
             "install pocl-opencl-icd)"});
    if (const auto selector = selector_in_force(std::nullopt)) {
        const std::string setting = "YOKE_DEVICES=" + *selector;
        try {
            const label_list all = std::exchange(used, labels_in(list_devices(*selector)));
            channel.report(on_variable(setting, without(all, used)));
        } catch (const error& failure) {
            return channel.report(
                {check_status::fail, "variable", setting, failure.what(), "unset YOKE_DEVICES"});
        }
    }
    for (const std::string& label : used) channel.report({check_status::pass, "team", label});
}

void probe_machine(const probe_channel& channel, const label_list& devices_alone) {
    for (const std::string& label : without(devices_alone, note_devices(channel)))
        channel.report(
            {check_status::fail, "together", label, "it shows alone, but not beside the other drivers",
             "two drivers probably need different versions of one library, such as LLVM; update them, or "
             "choose among them with OCL_ICD_VENDORS"});
    const std::vector<labelled_device> devices = devices_in_sight();
    std::set<unsigned> gpu_makers;
    for (auto first = devices.begin(); first != devices.end(); ++first) {
        if (first->device.type() & CL_DEVICE_TYPE_GPU)
            gpu_makers.insert(first->device.info<CL_DEVICE_VENDOR_ID>());
        for (auto second = first + 1; second != devices.end(); ++second)
            if (first->device.platform() != second->device.platform())
                channel.report({check_status::skipped, "svm", first->label + " with " + second->label,
                                "different platforms share no memory"});
    }
    for (const finding& gpu : unserved_gpus("/sys/bus/pci/devices", gpu_makers)) channel.report(gpu);
    check_selection(channel);
}

/// Looks again without the variable.
finding check_variable(const char* name, const probe_result& with, std::chrono::seconds patience) {
    const std::string setting = fmt::format("{}={}", name, std::getenv(name));
    const probe_result unset = run_probe(patience, [&](const probe_channel& channel) {
        unset_variable(name);
        note_devices(channel);
    });
    if (with.death || unset.death)
        return {check_status::skipped, "variable", setting, "it may hide devices, but a driver failed"};
    return on_variable(setting, without(unset.facts, with.facts));
}

} // namespace

std::vector<finding> check_machine(const label_list& devices_alone, std::chrono::seconds patience) {
    const probe_result together =
        run_probe(patience, [&](const probe_channel& to) { probe_machine(to, devices_alone); });
    std::vector<finding> findings;
    std::vector hiding_variables{"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH", "OPENCL_LAYERS"};
    std::ranges::copy(detail::card_hiding_variables, std::back_inserter(hiding_variables));
    hiding_variables.insert(hiding_variables.end(), {"POCL_DEVICES", "RUSTICL_ENABLE"});
    for (const char* name : hiding_variables)
        if (std::getenv(name) != nullptr) findings.push_back(check_variable(name, together, patience));
    findings.insert(findings.end(), together.findings.begin(), together.findings.end());
    if (together.death)
        findings.push_back(
            {check_status::fail, "together", "all drivers", "a driver " + *together.death,
             "every OpenCL program meets this; remove the entry of the driver that fails above, or "
             "if none does, take entries away one at a time"});
    return findings;
}

} // namespace yoke::cli
