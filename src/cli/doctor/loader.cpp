#include "cli/doctor/loader.hpp"

#include "cli/files/input_file.hpp"
#include "cli/text_table.hpp"
#include "os/command/process.hpp"
#include "yoke/base/error.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <map>
#include <set>
#include <sstream>

namespace yoke::cli {
namespace {

bool is_folder(const std::string& path) {
    std::error_code absent;
    return std::filesystem::is_directory(path, absent);
}

driver_entry entry_in(const std::string& file) {
    driver_entry entry{file, ""};
    const auto flawed = [&](const std::string& detail, const char* fix) {
        entry.flaw = {check_status::fail, "entry", file, detail, fix};
    };
    try {
        entry.library = read_bytes(file);
    } catch (const argument_error& failure) {
        flawed(failure.what(), "make it a file that every user can read, or remove it");
        return entry;
    }
    if (entry.library.ends_with('\n')) entry.library.pop_back();
    if (entry.library.empty())
        flawed("it is empty", "write the driver's library name in it, or remove it");
    else if (entry.library.find_first_of("\r\n") != std::string::npos || entry.library.back() == ' ' ||
             entry.library.starts_with("\xEF\xBB\xBF"))
        flawed("it has a byte-order mark, a Windows line end, a last blank or more lines, which the loader "
               "takes "
               "for a part of the library's name",
               "leave only the name in it");
    return entry;
}

std::vector<driver_entry> entries_in(const std::string& folder) {
    std::set<std::string> files;
    std::error_code absent;
    for (const auto& file : std::filesystem::directory_iterator(folder, absent))
        if (file.path().extension() == ".icd") files.insert(file.path());
    std::vector<driver_entry> entries;
    entries.reserve(files.size());
    for (const std::string& file : files) entries.push_back(entry_in(file));
    return entries;
}

/// The variables that choose drivers. Loaders differ in which they read, and each has those in its text.
class loader_variables {
public:
    loader_variables(const std::string& loader, std::vector<finding>& findings) {
        const std::string text = read_bytes(loader);
        std::vector<std::string> known;
        for (const char* name :
             {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH", "OCL_ICD_FILENAMES", "OPENCL_LAYERS"}) {
            const char* value = std::getenv(name);
            const bool is_known = text.find(name) != std::string::npos;
            if (is_known) known.emplace_back(name);
            if (value == nullptr || *value == '\0') continue;
            if (is_known)
                set_[name] = value;
            else
                findings.push_back({check_status::warning, "variable", name,
                                    "it is set, but this loader ignores it",
                                    "put .icd files in a folder, and name that in OCL_ICD_VENDORS"});
        }
        findings.insert(findings.begin(),
                        {check_status::pass, "loader", loader,
                         known.empty() ? "it reads no variable" : "it reads " + joined(known)});
        takes_files_ = text.find("OCL Icd free software") != std::string::npos;
    }

    std::string value_or(const std::string& name, const std::string& otherwise) const {
        return set_.contains(name) ? set_.at(name) : otherwise;
    }

    /// Whether OCL_ICD_VENDORS may also name one .icd file or library, as it may for ocl-icd.
    bool takes_files() const { return takes_files_; }

private:
    std::map<std::string, std::string> set_;
    bool takes_files_ = false;
};

} // namespace

loader_setup inspect_loader() {
    const std::string loader = library_that_defines("clGetPlatformIDs");
    if (loader.empty()) throw error("cannot tell which library is the OpenCL loader");
    loader_setup setup;
    const loader_variables variables(loader, setup.findings);
    setup.usual_folder = variables.value_or("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
    setup.usual_entries = entries_in(setup.usual_folder);

    const std::string vendors = variables.value_or("OCL_ICD_VENDORS", setup.usual_folder);
    if (is_folder(vendors) || vendors == setup.usual_folder || !variables.takes_files()) {
        setup.entries = entries_in(vendors);
        const std::string count =
            fmt::format("{} .icd file{}", setup.entries.size(), setup.entries.size() == 1 ? "" : "s");
        setup.findings.push_back({setup.entries.empty() ? check_status::skipped : check_status::pass,
                                  "entries", vendors,
                                  is_folder(vendors) ? count : "there is no such folder"});
    } else if (vendors.ends_with(".icd")) {
        const std::string usual = setup.usual_folder + "/" + vendors;
        std::error_code absent;
        const bool is_usual =
            vendors.find('/') == std::string::npos && std::filesystem::exists(usual, absent);
        setup.entries = {entry_in(is_usual ? usual : vendors)};
    } else {
        setup.entries = {{"OCL_ICD_VENDORS", vendors}};
    }
    std::istringstream names(variables.value_or("OCL_ICD_FILENAMES", ""));
    for (std::string name; std::getline(names, name, ':');)
        if (!name.empty()) setup.entries.push_back({"OCL_ICD_FILENAMES", name});
    return setup;
}

void restrict_loader_to(const std::string& library) {
    // ocl-icd loads a library that the first names. For the Khronos loader that is no folder, and it takes
    // the second.
    for (const char* name : {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"}) set_variable(name, library);
}

} // namespace yoke::cli
