#pragma once

#include "compile/source_state.hpp"

namespace yoke::detail {

inline constexpr std::size_t max_include_depth = 200;
inline constexpr std::size_t max_self_inclusion = 8; ///< How often one file may be open at once.
inline constexpr std::size_t max_includes = 20000;
inline constexpr std::size_t max_self_contained_bytes = 32 * mib;

/// The text of `source` with its defines before it, each #include replaced by its file, and #line directives
/// that keep the user's files and lines.
///
/// Conditions are left to the device's compiler, as only it knows its own macros. So an include that cannot
/// be had becomes an #error, and one named by macros becomes an #if over the files that it may mean.
/// Throws `argument_error` past a limit.
std::string self_contained_text(const source_state& source);

/// The paths of the files that go into that text.
std::vector<std::string> files_read_for(const source_state& source);

} // namespace yoke::detail
