#include "cli/offline_build/diagnostics.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace yoke::cli {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

bool take_severity(std::string_view& text, std::string& severity) {
    for (const std::string_view word : {"fatal error: ", "error: ", "warning: ", "note: "}) {
        if (!take_prefix(text, word)) continue;
        severity = word.starts_with("fatal") ? "error" : word.substr(0, word.size() - 2);
        return true;
    }
    return false;
}

bool take_coordinate(std::string_view& text, std::size_t& number) {
    const auto taken = take_prefix(text, ":") ? detail::take_integer(text) : std::nullopt;
    number = taken.value_or(0);
    return taken.has_value();
}

/// Clang puts the severity after the place. PoCL puts it first, and after the place where a macro was spelt.
std::optional<diagnostic> diagnostic_in(std::string_view line) {
    diagnostic found;
    const bool has_severity = take_severity(line, found.severity);
    for (std::size_t at = line.find(':'); at != std::string_view::npos; at = line.find(':', at + 1)) {
        std::string_view rest = line.substr(at);
        if (!take_coordinate(rest, found.line) || !take_coordinate(rest, found.column)) continue;
        if (rest.starts_with(" <Spelling=")) rest.remove_prefix(rest.find(">: ") + 1);
        if (!take_prefix(rest, ": ") || !(has_severity || take_severity(rest, found.severity))) continue;
        found.file = line.substr(0, at);
        found.message = rest;
        return found;
    }
    return std::nullopt;
}

} // namespace

void compiler_log::add(std::string_view driver_log) {
    while (!driver_log.empty()) {
        const std::string_view line = driver_log.substr(0, driver_log.find('\n'));
        driver_log.remove_prefix(std::min(line.size() + 1, driver_log.size()));
        if (const std::optional<diagnostic> found = diagnostic_in(line)) {
            diagnostics.push_back(*found);
            text += fmt::format("{}:{}:{}: {}: {}\n", found->file, found->line, found->column,
                                found->severity, found->message);
        } else if (!line.empty()) {
            text.append(line) += '\n';
        }
    }
}

} // namespace yoke::cli
