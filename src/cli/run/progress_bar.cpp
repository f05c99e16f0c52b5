#include "cli/run/progress_bar.hpp"

#include "os/command/process.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace yoke::cli {

bool progress_bar::can_be_shown() {
    const char* terminal = std::getenv("TERM");
    return errors_go_to_terminal() && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

progress_bar::~progress_bar() {
    if (percent_ >= 0) std::fputs("\r\x1b[K", stderr);
}

void progress_bar::show(double fraction) {
    constexpr int width = 30;
    const int percent = std::clamp(static_cast<int>(fraction * 100), 0, 100);
    if (percent == percent_) return;
    percent_ = percent;
    const std::string line =
        fmt::format("\r[{:<{}}] {:3}%", std::string(percent * width / 100, '#'), width, percent);
    std::fputs(line.c_str(), stderr);
}

} // namespace yoke::cli
