#include "cli/doctor/missing_drivers.hpp"

#include "cli/doctor/probe.hpp"
#include "os/command/process.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace yoke::cli {
namespace {

struct known_driver {
    const char* entry;
    const char* library;
};

/// Where vendors' packages put their drivers. A bare name is looked for as any library is.
constexpr auto known_drivers = std::to_array<known_driver>({
    {"nvidia.icd", "libnvidia-opencl.so.1"},
    {"amdocl64.icd", "libamdocl64.so"},
    {"amdocl64.icd", "/opt/rocm/lib/libamdocl64.so"},
    {"intel.icd", "/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so"},
    {"intel.icd", "/usr/lib64/intel-opencl/libigdrcl.so"},
    {"intel.icd", "/usr/lib/intel-opencl/libigdrcl.so"},
    {"intel64.icd", "libintelocl.so"},
    {"intel64.icd", "/opt/intel/oneapi/compiler/latest/lib/libintelocl.so"},
    {"rusticl.icd", "libRusticlOpenCL.so.1"},
    {"pocl.icd", "libpocl.so.2"},
});

struct gpu_maker {
    unsigned number;
    const char* name;
    const char* driver;
};

constexpr auto gpu_makers = std::to_array<gpu_maker>({
    {0x10de, "NVIDIA",
     "NVIDIA's driver with its OpenCL part (Debian: nvidia-opencl-icd; Ubuntu: libnvidia-compute)"},
    {0x1002, "AMD", "ROCm's OpenCL runtime, or Mesa's (Debian and Ubuntu: mesa-opencl-icd)"},
    {0x8086, "Intel", "Intel's compute runtime (Debian and Ubuntu: intel-opencl-icd)"},
});

/// Empty if it does not load. Loading runs the library's code, so that happens in a probe.
std::string path_of_library(const std::string& library, std::chrono::seconds patience) {
    const auto paths =
        run_probe(patience, [&](const probe_channel& to) { to.note(load_library(library)); }).facts;
    return paths.empty() ? "" : paths.front();
}

unsigned hex_number_in(const std::filesystem::path& file) {
    unsigned number = 0;
    std::ifstream(file) >> std::hex >> number;
    return number;
}

} // namespace

std::vector<finding> unregistered_drivers(const loader_setup& loader, std::set<std::string> registered,
                                          std::chrono::seconds patience) {
    for (const driver_entry& entry : loader.usual_entries)
        if (!entry.flaw && std::ranges::count(loader.entries, entry.origin, &driver_entry::origin) == 0)
            registered.insert(path_of_library(entry.library, patience));
    std::vector<finding> findings;
    for (const auto& [entry, library] : known_drivers) {
        if (std::ranges::count(loader.entries, std::string(library), &driver_entry::library) != 0) continue;
        const std::string path = path_of_library(library, patience);
        if (!path.empty() && registered.insert(path).second)
            findings.push_back({check_status::warning, "unregistered", path,
                                "this driver is installed, but no entry names it",
                                fmt::format("sudo mkdir -p {1} && echo {0} | sudo tee {1}/{2}", library,
                                            loader.usual_folder, entry)});
    }
    return findings;
}

std::vector<finding> unserved_gpus(const std::string& pci_folder, const std::set<unsigned>& served) {
    constexpr unsigned display_class = 3;
    std::vector<finding> findings;
    std::error_code absent;
    for (const auto& slot : std::filesystem::directory_iterator(pci_folder, absent)) {
        if (hex_number_in(slot.path() / "class") >> 16 != display_class) continue;
        const auto* maker =
            std::ranges::find(gpu_makers, hex_number_in(slot.path() / "vendor"), &gpu_maker::number);
        if (maker != gpu_makers.end() && !served.contains(maker->number))
            findings.push_back({check_status::warning, "hardware",
                                fmt::format("{} GPU at {}", maker->name, slot.path().filename().string()),
                                "no driver offers it",
                                fmt::format("if nothing above explains it, install {}", maker->driver)});
    }
    std::ranges::sort(findings, {}, &finding::subject);
    return findings;
}

} // namespace yoke::cli
