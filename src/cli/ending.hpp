/// How the command ends.
#pragma once

#include "cli/commands.hpp"

#include <exception>

namespace yoke::cli {

/// Throws `error` if standard output does not take it.
void print_result(const std::string& text);

void print_failure(const std::exception& failure);

exit_status status_after(const std::exception& failure) noexcept;

} // namespace yoke::cli
