#include "cli/doctor/driver_checks.hpp"

#include "cli/doctor/svm_checks.hpp"
#include "cli/text_table.hpp"
#include "os/command/process.hpp"
#include "yoke/discover/self_test.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace yoke::cli {
namespace {

std::string removal_of(const driver_entry& entry) {
    return entry.origin.ends_with(".icd") ? "remove " + entry.origin : "take it out of " + entry.origin;
}

finding unloadable(const driver_entry& entry, const std::string& reason) {
    if (reason.starts_with(entry.library + ": cannot open shared object file: No such file"))
        return {check_status::fail, "library", entry.library, "it is missing",
                fmt::format(
                    "install the driver again, or give its library's whole path; if the driver is gone, {}",
                    removal_of(entry))};
    const bool lacks_another =
        reason.find("No such file") != std::string::npos || reason.find("not found") != std::string::npos;
    return {check_status::fail, "library", entry.library, "it does not load: " + reason,
            lacks_another
                ? "install the library that it needs, or put the folder of the right version of that in "
                  "LD_LIBRARY_PATH"
                : "install the driver again, in its build for this system, or " + removal_of(entry)};
}

/// `name` is that of a platform or a library.
std::string fix_for_no_device(const std::string& name) {
    const auto has = [&](const char* word) { return lower_case(name).find(word) != std::string::npos; };
    if (has("rusticl")) return "name your GPU's Mesa driver in RUSTICL_ENABLE, such as radeonsi or iris";
    if (has("clover")) return "Clover serves older AMD cards; for others, use rusticl or the vendor's driver";
    if (has("portable") || has("pocl"))
        return "unset POCL_DEVICES, or name a kind of device that this PoCL has";
    if (has("nvidia"))
        return "see that nvidia-smi works (after an update of the driver, reboot), that CUDA_VISIBLE_DEVICES "
               "hides "
               "nothing, and that a container was started with the GPU";
    return "see that this driver is for your hardware, and that you may open /dev/dri/renderD* and /dev/kfd, "
           "which takes the groups render and video";
}

bool passes_self_test(const probe_channel& channel, const labelled_device& device) {
    channel.begin("running the self-test on " + device.name);
    finding result{check_status::pass, "self-test", device.name};
    try {
        if (const auto fault = ocl::self_test(device.device))
            result = {check_status::fail, result.check, result.subject, *fault,
                      "update the driver; yoke leaves the device out unless a selector names it"};
    } catch (const error& failure) {
        result = {
            check_status::fail, result.check, result.subject, failure.what(),
            "see that no other program has taken the device or its memory, or install the driver again"};
    }
    channel.report(result);
    return result.status == check_status::pass;
}

void check_platform(const probe_channel& channel, const ocl::platform& platform) {
    channel.begin("listing its devices");
    const std::string name = platform.name();
    const std::vector<labelled_device> devices = devices_on(platform);
    if (devices.empty())
        channel.report(
            {check_status::warning, "platform", name, "it has no device", fix_for_no_device(name)});
    else
        channel.report({check_status::pass, "platform", name, platform.info<CL_PLATFORM_VERSION>()});
    for (const labelled_device& device : devices) channel.note(device.label);

    std::vector<labelled_device> sound;
    for (const labelled_device& device : devices) {
        if (passes_self_test(channel, device))
            sound.push_back(device);
        else
            channel.report({check_status::skipped, "svm", device.name, "it failed the self-test"});
    }
    for (const labelled_device& device : sound) check_svm(channel, {device});
    for (auto first = sound.begin(); first != sound.end(); ++first)
        for (auto second = first + 1; second != sound.end(); ++second) check_svm(channel, {*first, *second});
}

/// Notes the library's path, and then the label of each device.
void probe_driver(const probe_channel& channel, const driver_entry& entry) {
    channel.begin("loading");
    try {
        const std::string path = load_library(entry.library);
        channel.note(path);
        channel.report({check_status::pass, "library", path});
    } catch (const error& failure) {
        return channel.report(unloadable(entry, failure.what()));
    }
    channel.begin("looking for its platforms");
    restrict_loader_to(entry.library);
    const std::vector<ocl::platform> platforms = ocl::platforms();
    if (platforms.empty())
        channel.report({check_status::warning, "platform", entry.library,
                        "it offers none: it found no hardware, or is no OpenCL driver",
                        fix_for_no_device(entry.library)});
    for (const ocl::platform& platform : platforms) check_platform(channel, platform);
}

} // namespace

driver_checkup check_driver(const driver_entry& entry, std::chrono::seconds patience) {
    driver_checkup checkup{.section = {.title = entry.origin}};
    std::vector<finding>& findings = checkup.section.findings;
    if (entry.flaw) {
        findings = {*entry.flaw};
        return checkup;
    }
    const probe_result probe = run_probe(patience, [&](const probe_channel& to) { probe_driver(to, entry); });
    findings = probe.findings;
    if (probe.death)
        findings.push_back({check_status::fail, "driver", entry.library, "it " + *probe.death,
                            "update the driver, or " + removal_of(entry)});
    const auto last_trouble =
        std::ranges::find_if(findings.rbegin(), findings.rend(),
                             [](const finding& each) { return each.status >= check_status::warning; });
    if (last_trouble != findings.rend() && !probe.last_words.empty())
        last_trouble->detail += fmt::format("; the driver last printed \"{}\"", probe.last_words);
    if (!probe.facts.empty()) {
        checkup.path = probe.facts.front();
        checkup.devices.assign(probe.facts.begin() + 1, probe.facts.end());
    }
    return checkup;
}

} // namespace yoke::cli
