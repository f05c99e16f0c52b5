#pragma once

#include <array>
#include <csignal>
#include <string>
#include <vector>

namespace yoke::cli {

/// While this lives, signals that would end the process are only noted. Its end lets the last of them
/// through. Blocking them would not do, as the drivers' threads would take them.
class held_signals {
public:
    held_signals();
    held_signals(const held_signals&) = delete;
    held_signals& operator=(const held_signals&) = delete;
    ~held_signals();

    /// Throws `error` if one has come, so that destructors can clean up before the process ends.
    static void stop_if_any();

    static constexpr std::array held{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    using actions = std::array<struct sigaction, held.size()>;

private:
    actions before_{};
};

/// While this lives, a signal that ends the process first removes some files. It is for a process that may be
/// waiting for others, and so cannot hold the signal back until its destructors have run. One at a time.
class files_to_remove {
public:
    files_to_remove();
    files_to_remove(const files_to_remove&) = delete;
    files_to_remove& operator=(const files_to_remove&) = delete;
    ~files_to_remove();

    /// Names the files; only the first call counts.
    void are(const std::vector<std::string>& paths);

private:
    std::vector<std::string> paths_;
    held_signals::actions before_{};
};

} // namespace yoke::cli
