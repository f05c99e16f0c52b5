#pragma once

#include <string>
#include <string_view>

namespace yoke::detail {

/// A line of one rank's trace as it appears in the joined one, after a comma and a line break; nothing for a
/// line that is not needed there. Times move by `shift` microseconds, rows get the rank's name, and ids of
/// rows and workers become unique. All host threads stay in one process, as `yoke trace` expects.
std::string joined_trace_line(std::string_view line, int rank, double shift);

} // namespace yoke::detail
