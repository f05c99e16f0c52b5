#pragma once

#include <string>
#include <vector>

namespace yoke::bench {

struct chart_line {
    std::string name;
    std::vector<std::pair<int, double>> points; ///< The base-2 logarithm of a size, and the seconds for it.
};

struct chart_panel {
    std::string title;
    std::vector<chart_line> lines;
};

/// An SVG picture of elements per second over size, on logarithmic axes. The panels have the same lines.
std::string chart_svg(const std::string& title, const std::vector<chart_panel>& panels);

} // namespace yoke::bench
