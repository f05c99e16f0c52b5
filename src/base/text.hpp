/// Reading short texts, the same in every locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace yoke::detail {

/// Only ASCII letters change.
inline std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower)
        if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    return lower;
}

/// `text` less the blanks at both ends.
inline std::string_view without_blanks(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// Takes the digits that `text` starts with. Nothing if there are none, or `Integer` does not hold them.
template <class Integer = std::size_t>
std::optional<Integer> take_integer(std::string_view& text, int base = 10) {
    Integer value = 0;
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    if (problem != std::errc()) return std::nullopt;
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
    return value;
}

/// The integer that all of `text` spells, if it does and `Integer` holds it.
template <class Integer = std::size_t>
std::optional<Integer> as_integer(std::string_view text, int base = 10) {
    const std::optional<Integer> value = take_integer<Integer>(text, base);
    return text.empty() ? value : std::nullopt;
}

} // namespace yoke::detail
