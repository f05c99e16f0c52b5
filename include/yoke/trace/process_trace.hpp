/// How the command keeps the trace that YOKE_TRACE asks for clear of its other files.
#pragma once

#include "yoke/base/export.hpp"

#include <optional>
#include <string>

namespace yoke::detail {

/// The file that YOKE_TRACE names for this process, if it names one.
YOKE_API std::optional<std::string> process_trace_path();

/// Begins that trace, if this is the first call. Returns whether any trace is on.
YOKE_API bool read_trace_switch() noexcept;

/// From here on, a trace that would replace an older file is dropped.
YOKE_API void keep_older_traces() noexcept;

} // namespace yoke::detail
