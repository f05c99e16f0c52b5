#pragma once

#include "compile/device_compiler.hpp"
#include "compile/lexer.hpp"
#include "compile/type_layout.hpp"

#include <map>
#include <set>

namespace yoke::detail {

/// Asks the device's compiler what the named types of `text` are, by building and running a small kernel.
/// A type without a size, such as an incomplete struct, is left out of the result.
std::map<std::string, type_layout> probe_types(const device_compiler& compiler, const lexed_text& text,
                                               const std::set<std::string>& types);

} // namespace yoke::detail
