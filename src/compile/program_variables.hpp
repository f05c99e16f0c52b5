#pragma once

#include "compile/lexer.hpp"

namespace yoke::detail {

/// Whether `text` spells out a variable that outlives a work-item and can change: one outside all functions,
/// or a static one inside. OpenCL C 2.0 has those.
bool declares_program_variables(const lexed_text& text);

} // namespace yoke::detail
