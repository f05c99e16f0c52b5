#pragma once

#include "cli/trace/recording.hpp"

namespace yoke::cli {

/// Tables of time by name, busy and idle time, overlaps and bandwidth.
std::string summary_text(const recording& traced);

/// One line for each command, as cf4ocl's profiler exports them: queue, start, end and name, with tabs
/// between. Times are nanoseconds since the first command began.
std::string four_column_table(const recording& traced);

/// A picture with a line for each worker and kind of work.
std::string timeline_svg(const recording& traced);

} // namespace yoke::cli
