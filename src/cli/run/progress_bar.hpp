#pragma once

namespace yoke::cli {

/// A bar on standard error, which is wiped when this object ends.
class progress_bar {
public:
    /// Whether standard error is a terminal that can redraw a line.
    static bool can_be_shown();

    progress_bar() = default;
    progress_bar(const progress_bar&) = delete;
    progress_bar& operator=(const progress_bar&) = delete;
    ~progress_bar();

    void show(double fraction);

private:
    int percent_ = -1;
};

} // namespace yoke::cli
