#include "cli/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace yoke::cli {

std::string aligned(const std::vector<table_row>& rows, std::string_view indent) {
    std::vector<std::size_t> widths;
    for (const table_row& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    std::string text;
    for (const table_row& row : rows) {
        text += indent;
        for (std::size_t i = 0; i < row.size(); ++i)
            text += row[i] + std::string(std::max(widths[i], row[i].size()) - row[i].size() + 2, ' ');
        text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
    }
    return text;
}

std::string joined(const std::vector<std::string>& words, std::string_view separator) {
    std::string text;
    for (const std::string& word : words) text.append(&word == words.data() ? "" : separator).append(word);
    return text;
}

std::string bytes_text(std::uint64_t bytes) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    std::size_t power = 0;
    while (bytes >> 10 * power >= 1024) ++power;
    const std::uint64_t unit = std::uint64_t{1} << 10 * power;
    return fmt::format("{:.{}f} {}", static_cast<double>(bytes) / static_cast<double>(unit),
                       bytes % unit == 0 ? 0 : 1, units[power]);
}

} // namespace yoke::cli
