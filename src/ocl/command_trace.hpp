/// Puts every queue's commands in the trace. The threads that enqueue and wait only leave notes, and one
/// thread of its own follows the commands to their ends.
#pragma once

#include "trace/spans.hpp"
#include "yoke/ocl/queue.hpp"

namespace yoke::detail {

/// Notes the time before a command is enqueued, and then the command. It does nothing while no trace is on.
class traced_command {
public:
    explicit traced_command(activity kind, std::size_t bytes = 0)
        : kind_(kind), bytes_(bytes), before_(tracing() ? trace_now() : 0) {}

    bool is_on() const { return before_ != 0; }

    /// Returns `queued`. A kernel gives the command its name.
    ocl::event operator()(const ocl::queue& on, ocl::event queued,
                          const ocl::kernel* function = nullptr) const {
        if (is_on()) note(on, queued, function);
        return queued;
    }

private:
    void note(const ocl::queue& on, const ocl::event& queued, const ocl::kernel* function) const noexcept;

    activity kind_;
    std::size_t bytes_;
    trace_time before_;
};

/// A scope in which this thread waits for a command, or for a whole queue.
class traced_wait {
public:
    explicit traced_wait(const ocl::event& command) {
        if (tracing()) begin(command);
    }
    explicit traced_wait(const ocl::queue& all) : queue_(all.get()) {
        if (tracing()) begin(ocl::event());
    }
    traced_wait(const traced_wait&) = delete;
    traced_wait& operator=(const traced_wait&) = delete;
    ~traced_wait() {
        if (start_ != 0) end();
    }

    /// For a wait that polls, on a queue that is known to live. Lets `saw_success` count.
    void will_see_status() {
        if (start_ != 0) ask_who_times_it();
    }

    /// Says that the command has ended well, so that the trace need not ask.
    void saw_success() { saw_success_ = true; }

    /// Records nothing, since a recorded wait says that its command has ended.
    void give_up() { start_ = 0; }

private:
    void begin(const ocl::event& command) noexcept;
    void ask_who_times_it() noexcept;
    void end() noexcept;

    cl_event command_ = nullptr;
    cl_command_queue queue_ = nullptr;
    trace_time start_ = 0;
    std::shared_ptr<const trace_row> row_;
    bool is_timed_by_device_ = true;
    bool saw_success_ = false;
};

/// The properties for a queue that this thread is about to make or lease. Profiling gives exact times, but
/// costs a GPU more than a launch does, so there it is only for chunks that overlap. YOKE_TRACE_CLOCK
/// overrules.
cl_command_queue_properties traced_queue_properties(const ocl::device& target);

/// Says whose commands those of `main_queue` are, and those of other queues on its context and device. Call
/// it whether or not a trace is on.
void name_worker_in_traces(std::uint64_t id, const std::string& name, const ocl::queue& main_queue);

/// Undoes that once the worker's commands have ended, and lets go of their handles.
void forget_worker_in_traces(std::uint64_t id) noexcept;

} // namespace yoke::detail
