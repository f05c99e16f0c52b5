#include "cli/test_files.hpp"

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

namespace yoke::test {

std::string fixture_path(const std::string& name) {
    return YOKE_SOURCE_FOLDER "/tests/cli/fixtures/" + name;
}

std::string fixture(const std::string& name) {
    std::ifstream file(fixture_path(name), std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + fixture_path(name));
    return (std::ostringstream() << file.rdbuf()).str();
}

std::string npy_bytes(const std::string& type, const std::string& shape, std::string_view data) {
    const std::string description = type.starts_with('[') ? type : "'" + type + "'";
    std::string header = "{'descr': " + description + ", 'fortran_order': False, 'shape': " + shape + ", }";
    while ((10 + header.size() + 1) % 64 != 0) header += ' ';
    header += '\n';
    const std::string version_and_length{1, 0, static_cast<char>(header.size()),
                                         static_cast<char>(header.size() >> 8)};
    return "\x93NUMPY" + version_and_length + header + std::string(data);
}

std::string names_in(const scratch_folder& folder) {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
        names.insert(entry.path().filename());
    std::string list;
    for (const std::string& name : names) list += (list.empty() ? "" : " ") + name;
    return list;
}

} // namespace yoke::test
