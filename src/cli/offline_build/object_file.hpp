#pragma once

#include <map>
#include <string>
#include <string_view>

namespace yoke::cli {

/// The ending of a file that holds one source compiled, but not linked.
inline constexpr std::string_view object_ending = ".clo";

/// Drivers' binaries, by a line of text that names the model of device and its driver.
using object_binaries = std::map<std::string, std::string>;

std::string encode_object(const object_binaries& binaries);

/// Refuses bytes that fail their checksum, as drivers crash on a damaged binary.
object_binaries decode_object(std::string_view bytes);

} // namespace yoke::cli
