#pragma once

#include "compile/lexer.hpp"

#include <functional>
#include <optional>

namespace yoke::detail {

/// The #define that is in force for a name, or null.
using macro_lookup = std::function<const directive*(std::string_view name)>;

/// The text of `words` with all macros expanded, as C says. Nothing if a call of a macro is malformed.
/// Each step is taken off `steps_left`, and nothing is returned either once that is zero.
std::optional<std::string> expand_macros(std::span<const token> words, const macro_lookup& lookup,
                                         std::size_t& steps_left);

} // namespace yoke::detail
