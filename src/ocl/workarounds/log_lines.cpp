#include "ocl/workarounds/log_lines.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <map>
#include <optional>

namespace yoke::detail {
namespace {

struct named_line {
    std::string file;
    std::size_t number = 0;
};

/// Takes blanks and then `word` off `text`, if that comes next.
bool take_directive_word(std::string_view& text, std::string_view word) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t")));
    if (!text.starts_with(word)) return false;
    text.remove_prefix(word.size());
    return true;
}

std::optional<std::size_t> take_line_number(std::string_view& text) {
    take_directive_word(text, "");
    return take_integer(text);
}

/// The contents of a string literal whose opening quote has been taken.
std::string rest_of_literal(std::string_view text) {
    std::string contents;
    for (std::size_t at = 0; at < text.size() && text[at] != '"'; ++at) {
        if (text[at] == '\\' && at + 1 < text.size()) ++at;
        contents += text[at];
    }
    return contents;
}

/// What each line that follows a #line is called, by its number in `text`.
std::map<std::size_t, named_line> renamed_lines(std::string_view text) {
    std::map<std::size_t, named_line> renamed;
    std::string file;
    for (std::size_t next = 2; !text.empty(); ++next) {
        std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
        if (!take_directive_word(line, "#") || !take_directive_word(line, "line")) continue;
        const std::optional<std::size_t> number = take_line_number(line);
        if (number && take_directive_word(line, "\"")) file = rest_of_literal(line);
        if (number && !file.empty()) renamed[next] = {file, *number};
    }
    return renamed;
}

} // namespace

std::string with_named_places(std::string_view log, std::string_view text) {
    const std::map<std::size_t, named_line> renamed = renamed_lines(text);
    std::string result;
    for (std::size_t at = log.find(unnamed_place); at != std::string_view::npos;
         at = log.find(unnamed_place)) {
        result += log.substr(0, at);
        log.remove_prefix(at + unnamed_place.size());
        std::string_view rest = log;
        const std::size_t line = take_line_number(rest).value_or(0);
        const auto after = renamed.upper_bound(line);
        if (after == renamed.begin()) {
            result += unnamed_place;
            continue;
        }
        const auto& [first, name] = *std::prev(after);
        result += name.file + ':' + std::to_string(name.number + (line - first));
        log = rest;
    }
    return result += log;
}

} // namespace yoke::detail
