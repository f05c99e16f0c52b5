#pragma once

#include "cli/files/npy_slices.hpp"

#include <optional>
#include <string>

namespace yoke::cli {

struct input_array {
    npy_array array;
    bool is_picture = false;                         ///< If so, `array` is as `decode_png` returns it.
    std::optional<npy_slices> slices = std::nullopt; ///< If there are, `array` has no bytes.
};

/// Reads a .npy or PNG file, or a pipe. The content tells which it is, whatever the name.
input_array read_input(const std::string& path);

/// The same, but of a .npy file only the header is read. Refuses a pipe, which has its bytes only once.
input_array open_input(const std::string& path);

/// All the bytes of a file or a pipe.
std::string read_bytes(const std::string& path);

} // namespace yoke::cli
