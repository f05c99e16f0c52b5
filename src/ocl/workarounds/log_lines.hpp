#pragma once

#include <string>
#include <string_view>

namespace yoke::detail {

/// How NVIDIA's compiler begins a place. It counts the lines of the whole text, and ignores #line.
inline constexpr std::string_view unnamed_place = "<kernel>:";

/// `log` with each such place turned into the file and line that the last #line before it in `text` gives.
std::string with_named_places(std::string_view log, std::string_view text);

} // namespace yoke::detail
