/// Issuing a command. A small launch comes this way, with no allocation unless it has an event.
#include "os/process_exit.hpp"
#include "platform/command_order.hpp"
#include "platform/transfer_gate.hpp"

#include <algorithm>

namespace yoke::detail::icd {
namespace {

thread_local trace_time start_of_host_time = 0;

/// Adds the ends of those that have not ended. Returns false if one has failed.
bool follow_waits(const ready_command& command, stream_ends& ends, bool& is_called_off) {
    bool has_failed = false;
    bool is_users_wish = true;
    for (const cl_event each : command.waits) {
        event_object& before = event_object::from(each);
        const cl_int status = known_status(before);
        if (status > CL_COMPLETE) ends.add(before.ends);
        // Or a transfer would wait for the later kernels of that queue too.
        if (status > CL_COMPLETE && command.manner != command_manner::queued &&
            before.on_device.stream != nullptr)
            before.on_device.stream->watch_after_all(before.on_device);
        has_failed |= status < 0;
        is_users_wish &= status >= 0 || before.is_called_off;
    }
    is_called_off = has_failed && is_users_wish;
    return !has_failed;
}

template <class Visit>
void each_started_stream(const Visit& visit) {
    for (const worker& each : team_device::get().workers)
        if (each.state()->has_started()) visit(each.state()->stream());
}

/// What a failed command has queued must not count against the next one. Earlier ones keep their tickets.
void settle_streams() {
    each_started_stream([](command_stream& stream) { status_of([&] { stream.wait_for_all(); }); });
    const std::lock_guard lock(team_device::get().mutex);
    stream_ends::take_newest();
}

void do_work(const ready_command& command, const command_work& work, stream_ends& ends) {
    refuse_in_forked_child();
    team_device& all = team_device::get();
    if (command.manner != command_manner::on_host) all.lead->stream().make_room();
    const std::lock_guard lock(all.mutex);
    const auto has_waited = [](transfer_gate* gate) { return gate != nullptr && gate->wait_aside(); };
    for (bool is_open = false; !is_open;) is_open = std::ranges::none_of(command.gates, has_waited);
    work();
    const stream_ends newest = stream_ends::take_newest();
    if (command.manner != command_manner::on_host) ends.add(newest);
}

/// The time of a command with no work is when the devices come to it.
void mark_busy_streams() {
    each_started_stream([](command_stream& stream) {
        if (!stream.has_ended(stream.newest()))
            stream.submit(ticket{}, [](const ocl::queue& queue) { return queue.marker(); });
    });
}

void do_timed_work(const ready_command& command, command_notes& notes, stream_ends& ends) {
    if (command.manner == command_manner::on_host) { // or it might overtake those, and wait within its time
        ends.wait();
        command.queue.ends_so_far().wait();
    }
    const trace_time submitted = start_of_host_time = trace_now();
    const command_work marking = mark_busy_streams;
    do_work(command, command.work ? command.work : marking, ends);
    using counted = command_times::counted;
    const cl_command_type type = command.event->type;
    const bool is_launch = type == CL_COMMAND_NDRANGE_KERNEL || type == CL_COMMAND_TASK;
    const counted of_work = is_launch ? counted::kernels : counted::all;
    command.event->times->note_work(submitted, {start_of_host_time, trace_now()}, std::move(notes.spans),
                                    command.work ? of_work : counted::last_end);
}

void do_noted_work(const ready_command& command, stream_ends& ends) {
    // The queue may have changed since the event was made.
    const bool is_timed = command.is_handed_out ? command.event->times != nullptr : command.queue.is_timed();
    command_notes notes{.is_timed = is_timed, .is_awaited = command.is_handed_out};
    const noting_commands noting(notes);
    if (notes.is_timed && notes.is_awaited)
        do_timed_work(command, notes, ends);
    else if (command.work)
        do_work(command, command.work, ends);
    if (notes.is_awaited) command.event->on_device = std::move(notes.last_kernel);
}

cl_int try_work(const ready_command& command, stream_ends& ends) noexcept try {
    if (command.is_handed_out || command.queue.is_timed())
        do_noted_work(command, ends);
    else if (command.work)
        do_work(command, command.work, ends);
    return CL_SUBMITTED;
} catch (...) {
    if (!exiting()) status_of(settle_streams);
    return command.queue.context->tell_of(std::current_exception());
}

event_ptr new_event(const command_request& request, cl_command_type type) {
    auto made = std::make_shared<event_object>();
    made->context = request.queue.context;
    made->queue = request.queue.shared_from_this();
    made->type = type;
    made->status.store(CL_QUEUED, std::memory_order_relaxed);
    const bool is_free =
        type == CL_COMMAND_NDRANGE_KERNEL && !request.queue.is_in_order() && request.waits.empty();
    if (request.event != nullptr && request.queue.is_timed())
        made->times = std::make_unique<command_times>(
            request.queue.timeline, is_free ? command_times::order::any : command_times::order::in_line);
    return made;
}

/// A driver's own wait is the quickest, but may keep a core busy.
std::exception_ptr wait_for_queue(queue_object& queue, const stream_ends& ends) {
    if (ends.have_passed()) return ends.wait();
    std::unique_lock lock(queue.mutex);
    const bool is_brief = queue.waits.promises_a_brief_wait();
    lock.unlock();
    const auto start = wait_history::clock::now();
    if (is_brief)
        ends.each_ahead([](command_stream& stream, std::uint64_t end) { stream.finish_briefly(end); });
    std::exception_ptr failure = ends.wait();
    lock.lock();
    queue.waits.add(start, wait_history::clock::now());
    return failure;
}

/// Waits for a command that `issue` gave that `status`, and throws if it or one before it has failed.
void see_to_end(const command_request& request, const stream_ends& ends, cl_int status) {
    const std::exception_ptr failure = wait_for_queue(request.queue, ends);
    if (status > 0 && !failure) return;
    request.queue.note_told(ends);
    if (status > 0) status = request.queue.context->tell_of(failure);
    const auto has_failed = [](cl_event each) { return known_status(event_object::from(each)) < 0; };
    throw refusal{std::ranges::any_of(request.waits, has_failed)
                      ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                      : status};
}

} // namespace

cl_int issue(const ready_command& command, bool& is_called_off) noexcept {
    queue_object& queue = command.queue;
    cl_int status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    const cl_int noting = status_of([&] {
        stream_ends ends;
        if (follow_waits(command, ends, is_called_off)) status = queue.untold_failure;
        if (status == CL_SUCCESS) status = try_work(command, ends);
        std::unique_lock lock(queue.mutex);
        queue.ends.add(ends);
        event_object* const event = command.event;
        if (event == nullptr) return;
        event->ends = queue.ends;
        if (status > 0 && event->times) event->times->join_line();
        lock.unlock();
        if (!command.is_handed_out) return;
        event->ends.each_ahead([&](command_stream& stream, std::uint64_t end) {
            // Or a wait for it would be one for later kernels too.
            if (&stream != event->on_device.stream || end != event->on_device.serial) stream.fence();
        });
    });
    if (noting != CL_SUCCESS) status = noting;
    if (cl_int none = CL_SUCCESS; status < 0 && !is_called_off)
        queue.untold_failure.compare_exchange_strong(
            none, status == CL_MEM_OBJECT_ALLOCATION_FAILURE ? status : CL_OUT_OF_RESOURCES);
    return status;
}

void work_with_no_queue(const command_work& work) try {
    refuse_in_forked_child();
    const std::lock_guard lock(team_device::get().mutex);
    work();
    stream_ends::take_newest();
} catch (...) {
    if (!exiting()) status_of(settle_streams);
    throw;
}

void restart_host_time() {
    start_of_host_time = trace_now();
}

stream_ends queue_object::ends_so_far() {
    const std::lock_guard lock(mutex);
    return ends;
}

void queue_object::flush() {
    ends_so_far().each_ahead([](command_stream& stream, std::uint64_t /*end*/) { stream.flush(); });
}

void queue_object::note_told(const stream_ends& of_failed) {
    const std::lock_guard lock(mutex);
    ends.forgive(of_failed);
    untold_failure = CL_SUCCESS;
}

command_request::command_request(cl_command_queue handle, cl_uint count, const cl_event* list,
                                 cl_event* result)
    : queue(queue_object::from(handle)), event(result) {
    require((count == 0) == (list == nullptr), CL_INVALID_EVENT_WAIT_LIST);
    waits = {list, count};
    for (const cl_event each : waits)
        require(event_object::from(each, CL_INVALID_EVENT_WAIT_LIST).context == queue.context,
                CL_INVALID_CONTEXT);
}

bool command_request::is_ready(cl_command_type type) const {
    const bool is_fence = type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER;
    if (queue.has_held && (queue.is_in_order() || (is_fence && waits.empty()) || queue.barrier != nullptr))
        return false;
    return std::ranges::all_of(waits,
                               [](cl_event each) { return event_object::from(each).is_issued.load(); });
}

void command_request::submit_at_once(cl_command_type type, command_manner manner, const command_work& work,
                                     cl_bool blocks) const {
    watch_thread_for_exit();
    event_ptr made = event != nullptr ? new_event(*this, type) : nullptr;
    bool is_called_off = false;
    const cl_int status =
        issue({queue, waits, gates, manner, work, made.get(), made != nullptr}, is_called_off);
    require(blocks == CL_FALSE || !is_called_off, status);
    if (blocks != CL_FALSE || (status < 0 && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST))
        see_to_end(*this, made ? made->ends : queue.ends_so_far(), status);
    if (!made) return;
    made->is_called_off = is_called_off;
    made->status.store(status, std::memory_order_relaxed);
    made->is_issued.store(true, std::memory_order_relaxed);
    *event = event_object::hand_out_new(std::move(made));
}

void command_request::submit(cl_command_type type, command_manner manner, command_work work,
                             cl_bool blocks) const {
    if ((manner == command_manner::queued || blocks != CL_FALSE) && is_ready(type))
        return submit_at_once(type, manner, work, blocks);
    watch_thread_for_exit();
    const event_ptr made = new_event(*this, type);
    const command_gates used = work ? gates : command_gates{}; // only the work keeps their buffers alive
    made->held = std::make_unique<held_command>(
        held_command{manner, std::move(work), used, {waits.begin(), waits.end()}, {}, event != nullptr});
    for (const cl_event each : waits)
        made->held->kept_waits.push_back(event_object::from(each).shared_from_this());
    hold(made);
    if (blocks != CL_FALSE) {
        wait_until_issued(*made);
        require(!made->is_called_off, made->status);
        see_to_end(*this, made->ends, made->status < 0 ? made->status.load() : CL_SUBMITTED);
    }
    if (event != nullptr) *event = made->hand_out();
}

} // namespace yoke::detail::icd
