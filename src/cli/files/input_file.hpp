#pragma once

#include "cli/files/npy_array.hpp"

#include <string>

namespace yoke::cli {

struct input_array {
    npy_array array;
    bool is_picture = false; ///< If so, `array` is as `decode_png` returns it.
};

/// Reads a .npy or PNG file, or a pipe. The content tells which it is, whatever the name.
input_array read_input(const std::string& path);

/// All the bytes of a file or a pipe.
std::string read_bytes(const std::string& path);

} // namespace yoke::cli
