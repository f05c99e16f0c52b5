/// The command's own process: its program, environment, terminal and libraries.
#pragma once

#include <string>

namespace yoke::cli {

/// The path of the program `name` in the folder of this one, whether or not it exists.
std::string program_beside_this(const std::string& name);

/// Replaces this process by `program`, which gets `words`. Returns only if there is no such file.
void replace_process(const std::string& program, char** words);

/// Sets an environment variable. No other thread may be running.
void set_variable(const char* name, const std::string& value);

/// Removes an environment variable. No other thread may be running.
void unset_variable(const char* name);

bool errors_go_to_terminal();

/// Loads a library for good, and returns its path without links. Throws `error` with the system's reason.
std::string load_library(const std::string& library);

/// The path, without links, of the loaded library that defines `function`; or "" if none does.
std::string library_that_defines(const char* function);

} // namespace yoke::cli
