#pragma once

#include <array>
#include <csignal>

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

private:
    std::array<struct sigaction, held.size()> before_{};
};

} // namespace yoke::cli
