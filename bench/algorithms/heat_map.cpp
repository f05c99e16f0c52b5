#include "algorithms/sweep_results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

namespace yoke::bench {
namespace {

constexpr int side = 16;
constexpr int left = 150;
constexpr int top = 84;
constexpr int type_width = (last_band - first_band + 1) * side + 8;

struct shade {
    double from;
    const char* colour;
    const char* meaning;
};

/// Orange against blue, and darker towards both ends, which the colour-blind can tell apart too.
constexpr std::array<shade, 7> shades{{{0, "#8c3b04", "under 0.5"},
                                       {0.5, "#e66101", "0.5 to 0.7"},
                                       {0.7, "#fdb863", "0.7 to 0.9"},
                                       {target_for_each, "#e4eaee", "0.9 to 1.1"},
                                       {1.1, "#9ecae1", "1.1 to 1.5"},
                                       {1.5, "#4292c6", "1.5 to 2.5"},
                                       {2.5, "#08519c", "2.5 or more"}}};
constexpr shade fault{-1, "#000", "wrong or failed"};

const shade& shade_of(double ratio) {
    const shade* found = &fault;
    for (const shade& each : shades)
        if (ratio >= each.from) found = &each;
    return *found;
}

std::string label(int x, int y, std::string_view anchor, std::string_view text) {
    std::string escaped;
    for (const char letter : text)
        escaped += letter == '<'   ? "&lt;"
                   : letter == '&' ? "&amp;"
                   : letter == '>' ? "&gt;"
                                   : std::string(1, letter);
    return fmt::format("<text x=\"{}\" y=\"{}\" text-anchor=\"{}\">{}</text>\n", x, y, anchor, escaped);
}

std::string square(int x, int y, const shade& look) {
    return fmt::format("<path d=\"M{0} {1}h{2}v{2}h-{2}z\" fill=\"{3}\"/>\n", x, y, side - 1, look.colour);
}

std::string legend(int y, bool has_faults) {
    std::string svg;
    int x = left;
    const auto add = [&](const shade& look) {
        svg += square(x, y, look) + label(x + side + 3, y + 12, "start", look.meaning);
        x += 99;
    };
    std::ranges::for_each(shades, add);
    if (has_faults) add(fault);
    return svg;
}

/// By algorithm, type and band.
using worst_ratios = std::map<std::tuple<std::string, std::string, int>, double>;

worst_ratios worst_of(const sweep_results& results) {
    worst_ratios worst;
    for (const cell_result& each : results.cells) {
        if (each.end != outcome::right && !each.is_fault()) continue;
        const double ratio = each.is_fault() ? fault.from : each.ratio();
        double& least = worst.try_emplace({each.which.algorithm, each.which.type, band_of(each.size)}, ratio)
                            .first->second;
        least = std::min(least, ratio);
    }
    return worst;
}

std::string type_block(const worst_ratios& worst, const std::string& type, int x) {
    std::string svg =
        "<g font-weight=\"bold\">" + label(x + type_width / 2 - 4, top - 22, "middle", type) + "</g>\n";
    for (int band = first_band; band <= last_band; ++band, x += side) {
        svg += label(x + side / 2, top - 5, "middle", std::to_string(band));
        int y = top;
        for (const std::string& algorithm : algorithm_names()) {
            if (const auto found = worst.find({algorithm, type, band}); found != worst.end())
                svg += square(x, y, shade_of(found->second));
            y += side;
        }
    }
    return svg;
}

} // namespace

std::string heat_map_svg(const sweep_results& results) {
    std::string svg =
        "<g font-size=\"15\">" +
        label(left, 20, "start", fmt::format("{}'s time over yoke's, on {}", results.peer, results.device)) +
        "</g>\n";
    svg += label(left, 38, "start",
                 "Each square is the worst of its kinds of data. Blue: yoke is faster. Blank: not measured.");
    svg += label(left - 8, top - 22, "end", "element type") +
           label(left - 8, top - 5, "end", "log\u2081\u2080 of the size");
    int bottom = top;
    for (const std::string& algorithm : algorithm_names()) {
        svg += label(left - 8, bottom + 12, "end", algorithm);
        bottom += side;
    }
    const worst_ratios worst = worst_of(results);
    int right = left;
    for (const std::string& type : type_names()) {
        svg += type_block(worst, type, right);
        right += type_width;
    }
    svg += legend(bottom + 12, std::ranges::any_of(results.cells, &cell_result::is_fault));
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" font-family=\"sans-serif\" "
        "font-size=\"11\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}</svg>\n",
        right, bottom + 38, svg);
}

} // namespace yoke::bench
