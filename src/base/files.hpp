#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace yoke::detail {

/// The bytes of a file, or nothing if it cannot be read or is longer than `limit`. Then `errno` says why.
std::optional<std::string> read_file(const std::string& path, std::size_t limit);

/// Whether `read_file` has read the file at `path` in this process, under any name.
bool was_read(const std::string& path);

/// Waits for room where there is none. If it returns false, `errno` says why.
bool write_all(int descriptor, std::string_view bytes);

/// Replaces the file at `path` by a rename, so that no reader sees a part of it, and makes its folder if
/// need be. Returns whether that worked.
bool publish_file(const std::string& path, std::string_view bytes);

/// Makes the folder of `path`, and says whether a file can be written there.
bool can_publish(const std::string& path);

} // namespace yoke::detail
