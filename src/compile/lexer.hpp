#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::detail {

enum class token_kind { identifier, number, literal, punctuation };

/// A view into the text that was lexed. Punctuation is one character, or "##".
struct token {
    std::string_view text;
    token_kind kind = token_kind::punctuation;
    bool follows_space = false;

    bool is_identifier() const { return kind == token_kind::identifier; }
    bool is_one_of(std::initializer_list<std::string_view> spellings) const {
        return std::ranges::find(spellings, text) != spellings.end();
    }
};

/// One preprocessor line.
struct directive {
    std::string_view text; ///< From its '#' up to the line break that ends it.
    std::string_view name; ///< "define", "if" and so on.
    std::vector<token> words;
    std::size_t last_line = 1;
    std::size_t position = 0;    ///< The number of code tokens before it.
    std::size_t next_branch = 0; ///< For a directive that starts a branch, the index of the one that ends it.

    bool opens_conditional() const { return name == "if" || name == "ifdef" || name == "ifndef"; }
    bool is_alternative() const { return name == "else" || name.starts_with("elif"); }
    bool has_expression() const { return name == "if" || name == "elif"; }
    bool ends_branch() const { return is_alternative() || name == "endif"; }
    std::string_view first_word() const { return words.empty() ? std::string_view() : words.front().text; }
};

/// OpenCL C text as tokens, without comments. No macro is expanded, and every branch of an #if is there.
struct lexed_text {
    std::string_view text;
    std::vector<token> code;
    std::vector<directive> directives;
    bool has_open_comment = false;
    bool conditionals_match = true; ///< If not, `next_branch` means nothing.

    /// Where a view into `text` starts.
    std::size_t offset_of(std::string_view view) const { return view.data() - text.data(); }

    /// The directives that stand after code token `first` and before code token `last`.
    std::span<const directive> directives_between(std::size_t first, std::size_t last) const;

    /// Calls `visit` with the code, and with the words of each #define.
    template <class Visitor>
    void visit_code_and_macros(const Visitor& visit) const {
        visit(std::span<const token>(code));
        for (const directive& line : directives)
            if (line.name == "define") visit(std::span<const token>(line.words));
    }
};

/// Accepts any text whose lines end with '\n', but reads it as a compiler does only if it has been through
/// `with_plain_spelling`. The result views `text`.
lexed_text lex(std::string_view text);

/// Like `lex`, but a line break is a space and nothing is a directive.
lexed_text lex_as_one_line(std::string_view text);

bool is_identifier(std::string_view text);

/// The length of the backslash and line break that `text` starts with; else 0. Compilers let blanks stand
/// between the two.
std::size_t splice_length(std::string_view text);

/// The text from the first of `words` to the last, of which there is at least one.
inline std::string_view text_of(std::span<const token> words) {
    assert(!words.empty() && words.front().text.data() <= words.back().text.data());
    return {std::to_address(words.front().text.begin()), std::to_address(words.back().text.end())};
}

/// For each token, the index of the bracket that pairs with it; its own index if none does.
std::vector<std::size_t> pair_brackets(std::span<const token> tokens);

/// `text` as a C string literal on one line.
std::string string_literal(std::string_view text);

} // namespace yoke::detail
