#pragma once

#include <cstdio>

namespace yoke::cli {

/// Compilers inside drivers print "1 error generated." on standard error, for each attempt on each device.
/// While this lives, that stream is held back; its end passes on all but such lines. With YOKE_LOG set it
/// does nothing, so that the log is in time and a driver's last words are not lost if it crashes.
class quiet_compilers {
public:
    quiet_compilers();
    quiet_compilers(const quiet_compilers&) = delete;
    quiet_compilers& operator=(const quiet_compilers&) = delete;
    ~quiet_compilers();

private:
    std::FILE* held_ = nullptr;
    int original_ = -1;
};

/// Returns `action()`, which runs with compilers quiet.
template <class Action>
auto with_quiet_compilers(const Action& action) {
    const quiet_compilers quiet;
    return action();
}

} // namespace yoke::cli
