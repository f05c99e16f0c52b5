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

/// An input as a flag names it: FILE, or FILE:ARRAY for one array of a .npz file.
struct input_name {
    /// The longest part of `text` that is a file's name counts as that.
    explicit input_name(const std::string& text);

    std::string path;
    std::optional<std::string> array;
};

/// Reads a .npy, .npz or PNG file, or a pipe. The content tells which it is, whatever the name.
input_array read_input(const std::string& name);

/// Reads only the header of a .npy file, and other files as `read_input` does. Refuses a pipe, which has its
/// bytes only once.
input_array open_input(const std::string& name);

/// All the bytes of a file or a pipe.
std::string read_bytes(const std::string& path);

} // namespace yoke::cli
