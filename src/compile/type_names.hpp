#pragma once

#include "compile/lexer.hpp"
#include "yoke/base/element_type.hpp"

#include <optional>

namespace yoke::detail {

/// The element type that a built-in name such as "uint" or "float4" stands for on every device.
std::optional<element_type> built_in_type(std::string_view name);

/// The widest alignment, in bytes, that `text` may assume of a pointer: that of the widest type or `aligned`
/// attribute in it. It errs on the wide side.
std::size_t assumed_alignment(const lexed_text& text);

} // namespace yoke::detail
