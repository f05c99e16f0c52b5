/// Queues, events and the order of commands.
///
/// A command is *issued* when its work is handed to the engine, which keeps the order of everything that
/// touches the same bytes. So a command waits only until those before it have been issued, not until they
/// have ended. Usually the thread that enqueues it issues it; else it is *held* for its queue's helper.
///
/// Nothing follows an issued command to its end. Its queue, and its event if it has one, know how far the
/// workers' streams must get for it and all before it, and look there when they are asked.
///
/// Say an in-order queue gets a write that waits for a user event, then a kernel, then a blocking read. All
/// are held until the user event is set. The helper then makes the write, issues the kernel, and makes the
/// read, which the engine puts behind the kernel. Its caller then sees whether the kernel has failed.
#pragma once

#include "memory/event_wait.hpp"
#include "platform/command_times.hpp"
#include "platform/context.hpp"
#include "platform/stream_ends.hpp"
#include "team/serial_jobs.hpp"

#include <atomic>
#include <deque>
#include <functional>

namespace yoke::detail::icd {

class transfer_gate;
struct event_object;
using event_ptr = std::shared_ptr<event_object>;

struct queue_object : object<queue_object, cl_command_queue, CL_INVALID_COMMAND_QUEUE> {
    static constexpr cl_command_queue_properties known_properties =
        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

    bool is_timed() const { return (properties & CL_QUEUE_PROFILING_ENABLE) != 0; }
    bool is_in_order() const { return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }

    /// Of the commands that have been issued.
    stream_ends ends_so_far();
    /// Has the devices start on those.
    void flush();
    /// After a call has returned the failure of a command that had those ends.
    void note_told(const stream_ends& of_failed);

    std::shared_ptr<context_object> context;
    std::atomic<cl_command_queue_properties> properties = 0;
    std::vector<cl_queue_properties> property_list;

    std::mutex mutex; ///< For the next two. No driver is called under it.
    stream_ends ends;
    wait_history waits;
    /// Of a command that could not be issued. Later ones would work on what it has left, so they fail too,
    /// until a call has returned this.
    std::atomic<cl_int> untold_failure = CL_SUCCESS;

    queue_timeline timeline;
    serial_jobs issuing{0};  ///< Held commands that wait for nothing any more.
    serial_jobs watching{0}; ///< Waits for events whose end somebody wants to hear of.

    // The rest changes under the lock of the order.
    std::deque<event_ptr> held;
    std::atomic<bool> has_held = false;
    std::atomic<event_object*> barrier = nullptr; ///< The newest among those.
    std::size_t ready_commands = 0;               ///< Those of them that are in `issuing`.
};

enum class command_manner {
    queued, ///< The work only puts commands on the workers' streams, unless its data is on the host.
    slow,   ///< Like that, but it may first wait for kernels, so it is left to a helper.
    on_host ///< The work uses the application's memory, and has ended when it returns.
};

/// It runs under the team's mutex. A command that has none only waits.
using command_work = std::function<void()>;

/// Of the buffers and images that a command uses. Its work starts when all are open.
using command_gates = std::array<transfer_gate*, 2>;

/// What a command needs until it has been issued.
struct held_command {
    command_manner manner = command_manner::queued;
    command_work work;
    command_gates gates{};
    std::vector<cl_event> waits;
    std::vector<event_ptr> kept_waits;
    bool is_handed_out = false;

    // The rest is under the lock of the order.
    std::size_t unissued_before = 0;
    bool may_need_user = false; ///< Whether it came behind a user event that had not been set.
};

struct event_callback {
    cl_int status = CL_COMPLETE;
    void(CL_CALLBACK* call)(cl_event, cl_int, void*) = nullptr;
    void* data = nullptr;
};

struct event_object : object<event_object, cl_event, CL_INVALID_EVENT> {
    std::shared_ptr<context_object> context;
    std::shared_ptr<queue_object> queue; ///< Null for a user event.
    cl_command_type type = CL_COMMAND_USER;
    std::atomic<cl_int> status = CL_SUBMITTED; ///< It may be behind; see `known_status`.
    std::atomic<bool> is_issued = false;       ///< For a user event: whether it has been set.

    // These are its issuer's, and then stay as they are.
    stream_ends ends;
    kernel_event on_device;
    std::unique_ptr<command_times> times; ///< Null unless the application can ask for them.
    bool is_called_off = false;           ///< It failed because the application made a user event fail.

    // The rest is under the lock of the order.
    std::unique_ptr<held_command> held;
    std::vector<event_ptr> held_back;
    bool is_watched = false; ///< Somebody wants to hear of its end without waiting.
    std::vector<event_callback> callbacks;
};

/// The parameters that every call to enqueue has.
struct command_request {
    command_request(cl_command_queue handle, cl_uint count, const cl_event* list, cl_event* result);

    /// Enqueues `work`, which may be null. Throws if the command is known to have failed, unless it is not
    /// blocking and that is the fault of an event in its list.
    void submit(cl_command_type type, command_manner manner, command_work work,
                cl_bool blocks = CL_FALSE) const;

    /// Whether all that a command of that type waits for has been issued.
    bool is_ready(cl_command_type type) const;
    /// If so, this does what `submit` does on this thread, so `work` may refer to the caller's variables.
    void submit_at_once(cl_command_type type, command_manner manner, const command_work& work,
                        cl_bool blocks = CL_FALSE) const;

    queue_object& queue;
    std::span<const cl_event> waits;
    cl_event* event;
    mutable command_gates gates{}; ///< `memory_object::buffer_for` and `image_for` add theirs.
};

/// Does `work` on a new object, under the team's mutex. What it submits counts for no queue.
void work_with_no_queue(const command_work& work);

/// For a launch that the host times as a whole: all that its work has done so far was preparation.
void restart_host_time();

/// Its status, as far as that is known with no wait and no call to a driver.
cl_int known_status(event_object& event);

/// Its status, which from now on moves with no wait.
cl_int watched_status(event_object& event);

/// Returns the event's final status.
cl_int wait_until_ended(event_object& event);

void call_at_status(event_object& event, event_callback callback);

void end_user_event(event_object& event, cl_int status);

template <auto Function>
struct command_form;

template <class... Parameters, void (*Function)(const command_request&, Parameters...)>
struct command_form<Function> {
    static cl_int CL_API_CALL call(cl_command_queue queue, Parameters... values, cl_uint count,
                                   const cl_event* list, cl_event* event) noexcept {
        return status_of([&] { Function({queue, count, list, event}, values...); });
    }
};

template <class... Parameters, void* (*Function)(const command_request&, Parameters...)>
struct command_form<Function> {
    static void* CL_API_CALL call(cl_command_queue queue, Parameters... values, cl_uint count,
                                  const cl_event* list, cl_event* event, cl_int* status) noexcept {
        return made_by([&] { return Function({queue, count, list, event}, values...); }, status);
    }
};

/// A function that takes a `command_request` first, as the C API has it.
template <auto Function>
inline constexpr auto c_command = command_form<Function>::call;

} // namespace yoke::detail::icd
