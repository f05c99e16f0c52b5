#include "algorithms/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace yoke::bench {
namespace {

constexpr int panel_width = 420;
constexpr int panel_height = 250;
constexpr int heading_height = 56;
constexpr std::array line_styles{R"(stroke="#d55e00" stroke-width="2.5")",
                                 R"(stroke="#0072b2" stroke-width="2" stroke-dasharray="6 3")"};

/// The axes run from 2^10 to 2^30 elements, and from 10^6 to 10^12 elements a second.
double x_of(int log2_size) {
    return 60 + (log2_size - 10) * 17.0;
}

double y_of(double log10_rate) {
    return 210 - (std::clamp(log10_rate, 6.0, 12.2) - 6) * 30;
}

std::string label(double x, double y, std::string_view anchor, std::string_view text) {
    std::string escaped;
    for (const char letter : text)
        escaped += letter == '<'   ? "&lt;"
                   : letter == '&' ? "&amp;"
                   : letter == '>' ? "&gt;"
                                   : std::string(1, letter);
    return fmt::format("<text x=\"{:.0f}\" y=\"{:.0f}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor,
                       escaped);
}

std::string panel_svg(const chart_panel& panel) {
    std::string svg = "<g font-weight=\"bold\">" + label(x_of(20), 16, "middle", panel.title) + "</g>\n";
    constexpr std::array rates{"1 M/s", "10 M/s", "100 M/s", "1 G/s", "10 G/s", "100 G/s", "1 T/s"};
    for (int power = 6; power <= 12; ++power)
        svg += fmt::format("<path d=\"M{} {}H{}\" stroke=\"#ddd\"/>\n", x_of(10), y_of(power), x_of(30)) +
               label(x_of(10) - 6, y_of(power) + 4, "end", rates.at(power - 6));
    for (int log2_size = 10; log2_size <= 30; log2_size += 5)
        svg += fmt::format("<path d=\"M{} {}V{}\" stroke=\"#ddd\"/>\n", x_of(log2_size), y_of(6), y_of(12)) +
               label(x_of(log2_size), y_of(6) + 16, "middle", fmt::format("2^{}", log2_size));
    for (std::size_t line = 0; line < panel.lines.size(); ++line) {
        std::string points;
        for (const auto& [log2_size, seconds] : panel.lines[line].points)
            points +=
                fmt::format("{},{:.1f} ", x_of(log2_size), y_of(std::log10(std::exp2(log2_size) / seconds)));
        svg += fmt::format("<polyline points=\"{}\" fill=\"none\" {}/>\n", points, line_styles.at(line));
    }
    return svg;
}

} // namespace

std::string chart_svg(const std::string& title, const std::vector<chart_panel>& panels) {
    std::string svg = fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" font-family=\"sans-serif\" "
        "font-size=\"12\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n",
        2 * panel_width, heading_height + (panels.size() + 1) / 2 * panel_height);
    svg += label(panel_width, 20, "middle", title);
    for (std::size_t line = 0; line < panels.front().lines.size(); ++line) {
        const double x = panel_width - 110 + 130 * static_cast<double>(line);
        svg += fmt::format("<path d=\"M{} 38h32\" {}/>\n", x, line_styles.at(line)) +
               label(x + 38, 42, "start", panels.front().lines[line].name);
    }
    for (std::size_t i = 0; i < panels.size(); ++i)
        svg += fmt::format("<g transform=\"translate({} {})\">\n{}</g>\n", i % 2 * panel_width,
                           heading_height + i / 2 * panel_height, panel_svg(panels[i]));
    return svg + "</svg>\n";
}

} // namespace yoke::bench
