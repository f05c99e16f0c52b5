#pragma once

#include "yoke/ocl/context.hpp"

#include <initializer_list>
#include <span>

namespace yoke::ocl {

/// When a command passed each stage, in nanoseconds on its device's clock.
struct event_times {
    cl_ulong queued = 0;
    cl_ulong submitted = 0;
    cl_ulong started = 0;
    cl_ulong ended = 0;
};

/// The progress of one command. A null event counts as complete.
class YOKE_API event : public handle<event, cl_event> {
public:
    /// An event that the host ends, with `complete` or `fail`.
    static event user(const context& owner);
    void complete() const;
    /// Ends a user event with a negative `code`, which fails the commands that wait for it.
    void fail(cl_int code) const;

    /// CL_QUEUED, CL_SUBMITTED, CL_RUNNING, CL_COMPLETE, or a negative code if the command failed.
    cl_int status() const;
    /// Whether the command has ended, well or badly.
    bool done() const { return status() <= CL_COMPLETE; }

    /// Blocks until the command has ended, and throws its code if it failed.
    void wait() const;

    /// Has `callback` called once with the final status, on any thread. It must not block on OpenCL, and what
    /// it throws is lost. Some drivers keep quiet about a failure: it is then called by `fail` or `wait`.
    void on_done(std::function<void(cl_int status)> callback) const;

    /// Needs a finished command from a queue made with CL_QUEUE_PROFILING_ENABLE.
    event_times times() const;
};

/// The events that a command waits for: `{}`, one event, `{a, b}`, a vector or a span. Null events are left
/// out. It only views them, so use it as a parameter and do not keep it.
class wait_list {
public:
    wait_list() noexcept = default;
    wait_list(const event& only) noexcept : events_(&only, 1) {}
    wait_list(std::initializer_list<event> events) noexcept : events_(std::data(events), events.size()) {}
    wait_list(const std::vector<event>& events) noexcept : events_(events) {}
    wait_list(std::span<const event> events) noexcept : events_(events) {}

    std::span<const event> events() const noexcept { return events_; }

private:
    std::span<const event> events_;
};

/// Blocks until all have ended, and then throws the first failure. They may belong to different contexts.
YOKE_API void wait(wait_list events);

} // namespace yoke::ocl
