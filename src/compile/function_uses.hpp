#pragma once

#include "compile/lexer.hpp"

#include <optional>

namespace yoke::detail {

/// A place where a function's name stands before a list in parentheses. Numbers are indices of code tokens.
struct function_use {
    std::size_t open = 0;
    std::size_t close = 0;
    bool is_call = false;
    std::optional<std::size_t> body; ///< The opening brace, if this is a definition and surely its brace.
};

/// The calls, prototypes and definitions of `name` that no macro makes, in every branch of every #if. A call
/// counts only as a statement of its own: a kernel has no value, but may share its name with a built-in.
/// `partners` is `pair_brackets` of the code.
std::vector<function_use> find_function_uses(const lexed_text& text, std::span<const std::size_t> partners,
                                             std::string_view name);

inline bool is_attribute(const token& word) {
    return word.is_one_of({"__attribute__", "__attribute"});
}

} // namespace yoke::detail
