/// Lets a front such as Python end a thread's long waits early. Work on a device cannot be stopped, so a wait
/// gives up only where that work uses none of the caller's memory, and the work runs on.
#pragma once

#include <chrono>
#include <exception>

namespace yoke::detail {

/// No `yoke::error`, as nothing has failed and nothing should try another way.
class interrupted : public std::exception {
public:
    const char* what() const noexcept override { return "the wait was interrupted"; }
};

/// How often a long wait asks whether it is to end.
inline constexpr std::chrono::milliseconds interruption_interval{20};

/// While one lives, it is asked by the waits of the thread that made it. They must end innermost first.
class interruption_source {
public:
    interruption_source() noexcept;
    interruption_source(const interruption_source&) = delete;
    interruption_source& operator=(const interruption_source&) = delete;
    virtual ~interruption_source();

    /// Once true, it stays so. It is called without the lock of any stream.
    virtual bool has_fired() noexcept = 0;

private:
    friend class interruptible_waits;
    interruption_source* outer_;
    int open_scopes_ = 0;
};

bool can_be_interrupted() noexcept;
bool is_interrupted() noexcept;
void throw_if_interrupted();

/// Marks the code in which a wait for a stream may throw `interrupted` before the command has ended.
class interruptible_waits {
public:
    interruptible_waits() noexcept;
    interruptible_waits(const interruptible_waits&) = delete;
    interruptible_waits& operator=(const interruptible_waits&) = delete;
    ~interruptible_waits();

    static bool are_on() noexcept;

private:
    interruption_source* source_;
};

} // namespace yoke::detail
