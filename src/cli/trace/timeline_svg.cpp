#include "cli/trace/reports.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace yoke::cli {
namespace {

// In pixels.
constexpr double picture_width = 1000;
constexpr double plot_left = 90;
constexpr double plot_width = 880;
constexpr double line_height = 20;
constexpr double letter_width = 6.6;

struct kind_style {
    std::string_view kind;
    const char* color;
};

/// In the order of a worker's lines. The last is also for kinds that are not known.
constexpr std::array<kind_style, 12> kind_styles{{{"label", "#8a63b8"},
                                                  {"run", "#4f6272"},
                                                  {"start", "#9c7a5b"},
                                                  {"build", "#b8860b"},
                                                  {"allocate", "#6b7fa3"},
                                                  {"upload", "#1f9d74"},
                                                  {"kernel", "#2b6fc2"},
                                                  {"download", "#d9662b"},
                                                  {"copy", "#2596a8"},
                                                  {"fill", "#b5558c"},
                                                  {"map", "#7a8f2e"},
                                                  {"wait", "#9aa3ab"}}};

std::size_t style_index(const std::string& kind) {
    return std::ranges::find(kind_styles.begin(), kind_styles.end() - 1, kind, &kind_style::kind) -
           kind_styles.begin();
}

/// `name` is UTF-8. XML cannot hold control characters, U+FFFE or U+FFFF in any form.
std::string as_xml_text(const std::string& name) {
    std::string text;
    for (const char letter : on_one_line(name)) {
        const bool is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
        text += is_markup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
        if (text.ends_with("\xEF\xBF\xBE") || text.ends_with("\xEF\xBF\xBF")) text.back() = '\xBD';
    }
    return text;
}

/// The events of one heading, by the index of their style.
using heading_lines = std::map<std::size_t, std::vector<const traced_event*>>;

class timeline_painter {
public:
    explicit timeline_painter(time_span extent)
        : origin_(extent.start), length_(std::max<std::int64_t>(extent.length(), 1)) {}

    void add_heading(const std::string& title, const heading_lines& lines) {
        top_ += line_height + 4;
        body_ += fmt::format(R"(<text x="12" y="{}" font-weight="bold">{}</text>)"
                             "\n",
                             top_ - 7, as_xml_text(title));
        for (const auto& [style, events] : lines) add_line(kind_styles.at(style), events);
    }

    std::string picture() const {
        return fmt::format(
            R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
            R"(font-family="sans-serif" font-size="12" fill="#222">)"
            "\n"
            R"(<rect width="{0}" height="{1}" fill="white"/>)"
            "\n{2}{3}</svg>\n",
            picture_width, top_ + 30, axis(), body_);
    }

private:
    struct bar {
        double left;
        double right;
        const traced_event* first;
        std::size_t count = 1;
    };

    double x_of(std::int64_t time) const {
        return plot_left + plot_width * static_cast<double>(time - origin_) / static_cast<double>(length_);
    }

    /// Events that could not be told apart become one bar, so the picture's size is bounded by its pixels.
    std::vector<bar> bars_of(const std::vector<const traced_event*>& events) const {
        std::vector<bar> bars;
        for (const traced_event* const event : events) {
            const double left = x_of(event->time.start);
            const bar next{left, std::max(x_of(event->time.end), left + 0.75), event};
            const bool is_thin = !bars.empty() && next.right - next.left < 2 &&
                                 next.left < bars.back().right &&
                                 (bars.back().count > 1 || bars.back().right - bars.back().left < 2);
            if (is_thin || (!bars.empty() && next.left < bars.back().left + 0.5)) {
                bars.back().right = std::max(bars.back().right, next.right);
                ++bars.back().count;
            } else {
                bars.push_back(next);
            }
        }
        return bars;
    }

    void add_line(const kind_style& style, const std::vector<const traced_event*>& events) {
        body_ += fmt::format(R"(<text x="{}" y="{}" text-anchor="end">{}</text>)"
                             "\n",
                             plot_left - 8, top_ + 13, style.kind);
        const std::vector<bar> bars = bars_of(events);
        for (std::size_t i = 0; i < bars.size(); ++i) {
            const auto& [left, right, first, count] = bars[i];
            const std::string name = as_xml_text(first->name);
            body_ += fmt::format(R"(<rect x="{:.2f}" y="{}" width="{:.2f}" height="{}" fill="{}"{}>)"
                                 R"(<title>{}: {}{}</title></rect>)"
                                 "\n",
                                 left, top_, right - left, line_height - 3,
                                 first->has_outcome ? "#d01c2e" : style.color,
                                 right - left > 3 ? R"( stroke="white" stroke-width="0.75")" : "", name,
                                 duration_text(first->time.length()),
                                 count > 1 ? fmt::format(", and {} more", count - 1) : "");
            const double room = std::min(right, i + 1 < bars.size() ? bars[i + 1].left : right) - left - 8;
            if (first->name != style.kind && letter_width * static_cast<double>(first->name.size()) <= room)
                body_ += fmt::format(R"(<text x="{:.2f}" y="{}" font-size="11" fill="white">{}</text>)"
                                     "\n",
                                     left + 4, top_ + 12.5, name);
        }
        top_ += line_height;
    }

    std::string axis() const {
        std::int64_t step = 1;
        for (int digit = 0; length_ / step > 10; ++digit)
            step = digit % 3 == 1 ? step / 2 * 5 : step * 2; // 1, 2, 5, 10
        std::string text;
        for (std::int64_t time = 0; time <= length_; time += step)
            text += fmt::format(R"(<path d="M{0:.1f} 6V{1}" stroke="#e3e6e9"/>)"
                                R"(<text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)"
                                "\n",
                                x_of(origin_ + time), top_ + 6, top_ + 20, duration_text(time));
        return text;
    }

    std::int64_t origin_;
    std::int64_t length_;
    double top_ = 2;
    std::string body_;
};

} // namespace

std::string timeline_svg(const recording& traced) {
    // A build runs on a host thread, but is drawn with the worker that waits for it.
    std::map<std::uint64_t, std::uint64_t> process_of_worker;
    for (const traced_event& event : traced.events)
        if (event.is_command() && event.worker) process_of_worker[*event.worker] = event.process;
    std::map<std::uint64_t, heading_lines> headings;
    for (const traced_event& event : traced.events) {
        const bool is_of_worker =
            event.worker && (event.kind == "build" || event.kind == "start" || event.kind == "allocate");
        if (is_of_worker && event.name == "clBuildProgram") continue; // it would hide the kernel's name
        const auto owner = is_of_worker ? process_of_worker.find(*event.worker) : process_of_worker.end();
        headings[owner != process_of_worker.end() ? owner->second : event.process][style_index(event.kind)]
            .push_back(&event);
    }
    timeline_painter painter(traced.extent());
    for (const auto& [process, lines] : headings) painter.add_heading(traced.name_of_process(process), lines);
    return painter.picture();
}

} // namespace yoke::cli
