/// How the command ends.
#pragma once

#include "cli/commands.hpp"
#include "cli/held_trace.hpp"

#include <exception>
#include <functional>
#include <optional>

namespace yoke::cli {

/// Throws `error` if standard output does not take it.
void print_result(const std::string& text);

void print_failure(const std::exception& failure);

exit_status status_after(const std::exception& failure) noexcept;

/// Returns `status` as a number for `main`. After a failure, the trace of YOKE_TRACE replaces no file.
int ending_with(exit_status status) noexcept;

/// Calls `job`, which records to `trace` if there is one. If the job fails with status 1, that trace is
/// written at once, provided that it replaces no file.
void leaving_trace_of_failure(const std::optional<held_trace>& trace, const std::function<void()>& job);

} // namespace yoke::cli
