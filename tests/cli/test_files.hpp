#pragma once

#include "support/scratch_folder.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace yoke::test {

/// A file that NumPy wrote: its path, or its bytes.
std::string fixture_path(const std::string& name);
std::string fixture(const std::string& name);

/// A .npy file, put together from the format's description. `type` is a code, or a list of fields.
std::string npy_bytes(const std::string& type, const std::string& shape, std::string_view data);

template <class T>
std::string npy_bytes(const std::string& type, const std::string& shape, const std::vector<T>& values) {
    return npy_bytes(type, shape, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
}

template <class T>
std::vector<T> values_in(std::string_view bytes) {
    std::vector<T> values(bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
    return values;
}

/// The names in a folder, hidden ones too, sorted and with spaces between.
std::string names_in(const scratch_folder& folder);

} // namespace yoke::test
