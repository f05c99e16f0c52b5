/// PoCL moves its built-in functions out of the way with macros such as `#define step _cl_step`. Those also
/// rename a kernel, parameter or type that shares a built-in's name.
#pragma once

#include "yoke/ocl/kernel.hpp"

#include <string>

namespace yoke::detail {

inline constexpr const char* renaming_prefix = "_cl_";

/// What a driver has said of a program, with each name as the source spells it. It asks the driver nothing
/// unless a name has the prefix, and throws no `ocl::error`.
std::string with_written_names(std::string said, cl_program about);
std::string with_written_names(std::string said, cl_kernel about);

} // namespace yoke::detail
