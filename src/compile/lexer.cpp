#include "compile/lexer.hpp"
#include <cassert>

#include <array>
#include <numeric>

namespace yoke::detail {
namespace {

constexpr bool is_decimal_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

constexpr bool is_word_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || is_decimal_digit(letter) ||
           letter == '_' || letter == '$' || static_cast<unsigned char>(letter) >= 0x80;
}

constexpr bool is_blank(char letter) {
    return letter == ' ' || letter == '\t' || letter == '\v' || letter == '\f';
}

class lexer {
public:
    explicit lexer(std::string_view text) : text_(text) { result_.text = text; }

    lexed_text run() && {
        while (at_ < text_.size()) {
            std::vector<token>& code = result_.code;
            const std::size_t first = code.size();
            read_line(code);
            if (code.size() > first && code[first].text == "#") take_directive(first);
            ++at_;
        }
        if (!open_branches_.empty()) result_.conditionals_match = false;
        return std::move(result_);
    }

    lexed_text run_as_one_line() && {
        for (; at_ < text_.size(); ++at_) read_line(result_.code);
        return std::move(result_);
    }

private:
    char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\n'; }

    bool skip_continuation() {
        const std::size_t length = peek() == '\\' ? splice_length(text_.substr(at_)) : 0;
        at_ += length;
        return length > 0;
    }

    /// The length of the blank that comes next; else 0. Clang takes Unicode's spaces for blanks too.
    std::size_t blank_length() const {
        if (static_cast<unsigned char>(peek()) < 0x80) return is_blank(peek()) ? 1 : 0;
        const std::string_view next = text_.substr(at_, 3);
        if (next.starts_with("\xC2\x85") || next.starts_with("\xC2\xA0")) return 2;
        constexpr std::array<std::string_view, 7> others{"\xE1\x9A\x80", "\xE1\xA0\x8E", "\xE2\x80\xA8",
                                                         "\xE2\x80\xA9", "\xE2\x80\xAF", "\xE2\x81\x9F",
                                                         "\xE3\x80\x80"};
        const bool is_typographic = next.size() == 3 && next >= "\xE2\x80\x80" && next <= "\xE2\x80\x8A";
        return is_typographic || std::ranges::count(others, next) > 0 ? 3 : 0;
    }

    void skip_rest_of_line() {
        while (peek() != '\n')
            if (!skip_continuation()) ++at_;
    }

    bool skip_space() {
        if (const std::size_t length = blank_length(); length > 0) {
            at_ += length;
        } else if (peek() == '/' && peek(1) == '/') {
            skip_rest_of_line();
        } else if (peek() == '/' && peek(1) == '*') {
            const std::size_t end = text_.find("*/", at_ + 2);
            result_.has_open_comment = end == std::string_view::npos;
            at_ = result_.has_open_comment ? text_.size() : end + 2;
        } else {
            return false;
        }
        return true;
    }

    /// A quote that is never closed, such as an apostrophe under `#if 0`, reaches to the end of its line.
    void skip_literal(char quote) {
        while (peek() != '\n' && peek() != quote)
            if (!skip_continuation()) at_ += peek() == '\\' ? 2 : 1;
        if (peek() == quote) ++at_;
    }

    token_kind skip_token() {
        const char first = text_[at_++];
        if (first == '"' || first == '\'') {
            skip_literal(first);
            return token_kind::literal;
        }
        if (!is_word_letter(first)) {
            if (first == '#' && peek() == '#') ++at_;
            return token_kind::punctuation;
        }
        const bool is_number = is_decimal_digit(first);
        while ((is_word_letter(peek()) && blank_length() == 0) || (is_number && peek() == '.')) ++at_;
        return is_number ? token_kind::number : token_kind::identifier;
    }

    void read_line(std::vector<token>& tokens) {
        bool follows_space = at_ > 0;
        const std::size_t first = tokens.size();
        while (peek() != '\n') {
            if (skip_space()) {
                follows_space = true;
            } else if (!skip_continuation()) {
                const std::size_t start = at_;
                const token_kind kind = skip_token();
                assert(start < at_ && start < text_.size());
                tokens.push_back({text_.substr(start, at_ - start), kind, follows_space});
                follows_space = false;
                // Clang lets no comment start in the text of a warning.
                if (tokens.size() == first + 2 && tokens[first].text == "#" &&
                    tokens.back().text == "warning")
                    skip_rest_of_line();
            }
        }
    }

    /// Turns the code tokens from `first` on into a directive.
    void take_directive(std::size_t first) {
        const std::span<const token> tokens = std::span(result_.code).subspan(first);
        const std::size_t start = result_.offset_of(tokens.front().text);
        assert(counted_ <= at_ && start < at_);
        line_ += std::ranges::count(text_.substr(counted_, at_ - counted_), '\n');
        counted_ = at_;
        directive found{.text = text_.substr(start, at_ - start), .last_line = line_, .position = first};
        if (tokens.size() > 1) {
            found.name = tokens[1].text;
            found.words.assign(tokens.begin() + 2, tokens.end());
        }
        result_.code.resize(first);
        link_branches(found);
        result_.directives.push_back(std::move(found));
    }

    void link_branches(const directive& next) {
        const std::size_t index = result_.directives.size();
        if (next.ends_branch() && open_branches_.empty()) {
            result_.conditionals_match = false;
        } else if (next.ends_branch()) {
            result_.directives[open_branches_.back()].next_branch = index;
            open_branches_.pop_back();
        }
        if (next.opens_conditional() || next.is_alternative()) open_branches_.push_back(index);
    }

    std::string_view text_;
    std::size_t at_ = 0;
    std::size_t counted_ = 0; ///< The offset that is on `line_`.
    std::size_t line_ = 1;
    std::vector<std::size_t> open_branches_;
    lexed_text result_;
};

} // namespace

std::span<const directive> lexed_text::directives_between(std::size_t first, std::size_t last) const {
    return {std::ranges::upper_bound(directives, first, {}, &directive::position),
            std::ranges::upper_bound(directives, last, {}, &directive::position)};
}

lexed_text lex(std::string_view text) {
    return lexer(text).run();
}

lexed_text lex_as_one_line(std::string_view text) {
    return lexer(text).run_as_one_line();
}

bool is_identifier(std::string_view text) {
    return !text.empty() && !is_decimal_digit(text.front()) && std::ranges::all_of(text, is_word_letter);
}

std::size_t splice_length(std::string_view text) {
    if (!text.starts_with('\\')) return 0;
    std::size_t length = 1;
    while (length < text.size() && is_blank(text[length])) ++length;
    return length == text.size() ? length : text[length] == '\n' ? length + 1 : 0;
}

std::vector<std::size_t> pair_brackets(std::span<const token> tokens) {
    constexpr std::string_view brackets = "()[]{}";
    std::vector<std::size_t> partners(tokens.size());
    std::iota(partners.begin(), partners.end(), std::size_t{0});
    // One stack a kind, so that a brace which both branches of an #if open does not disturb the parentheses.
    std::array<std::vector<std::size_t>, 3> open;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        const std::size_t bracket = brackets.find(tokens[index].text.front());
        if (bracket == std::string_view::npos) continue;
        std::vector<std::size_t>& stack = open[bracket / 2];
        if (bracket % 2 == 0) {
            stack.push_back(index);
        } else if (!stack.empty()) {
            std::swap(partners[index], partners[stack.back()]);
            stack.pop_back();
        }
    }
    return partners;
}

std::string string_literal(std::string_view text) {
    std::string literal = "\"";
    for (const char letter : text) {
        const bool makes_trigraph = letter == '?' && literal.back() == '?';
        if (letter == '"' || letter == '\\' || makes_trigraph) literal += '\\';
        literal += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
    return literal + '"';
}

} // namespace yoke::detail
