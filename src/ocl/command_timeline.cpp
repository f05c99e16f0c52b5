#include "ocl/command_timeline.hpp"
#include <cassert>

#include "trace/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace yoke::detail {
namespace {

/// Asking after a command that has already ended takes less than this, and is no wait.
constexpr trace_time shortest_wait = 2000;

/// What `ask` returns, or `fallback` if the driver refuses. Tracing never makes the program fail.
template <class Ask, class Value>
Value asked_or(const Ask& ask, Value fallback) {
    try {
        return ask();
    } catch (const ocl::error&) {
        return fallback;
    }
}

device_times device_times_of(const ocl::event& ended) {
    return {ended.info<CL_PROFILING_COMMAND_QUEUED>(), ended.info<CL_PROFILING_COMMAND_START>(),
            ended.info<CL_PROFILING_COMMAND_END>()};
}

} // namespace

void command_timeline::add_worker(std::uint64_t id, worker_in_traces worker) {
    workers_[id] = std::move(worker);
    release_idle_queues(); // the application may have used the queue before it lent it
}

void command_timeline::remove_worker(std::uint64_t id) {
    workers_.erase(id);
    release_idle_queues();
    if (std::ranges::none_of(queues_, [&](const auto& each) { return each.second.worker == id; }))
        processes_.erase(trace_row::first_worker + id);
}

std::optional<std::uint64_t> command_timeline::worker_of(const command_note& first) const {
    if (first.record.context && first.record.context->chunk) return first.record.context->worker;
    for (const auto& [id, worker] : workers_)
        if (worker.main_queue == first.queue->get()) return id;
    const cl_context context = first.queue->info<CL_QUEUE_CONTEXT>();
    const cl_device_id device = first.queue->info<CL_QUEUE_DEVICE>();
    for (const auto& [id, worker] : workers_)
        if (worker.context == context && worker.device == device) return id;
    return std::nullopt;
}

command_timeline::queue_state command_timeline::state_for(const command_note& first) {
    queue_state line{first.queue, first.queue->info<CL_QUEUE_PROPERTIES>(), worker_of(first)};
    const ocl::device device = first.queue->device();
    if (line.worker) {
        line.process = trace_row::first_worker + *line.worker;
        const auto named = workers_.find(*line.worker);
        processes_[line.process].name = fmt::format(
            "worker {}: {}", *line.worker, named != workers_.end() ? named->second.name : device.name());
    } else {
        const std::uint64_t next = trace_row::first_device + process_of_device_.size();
        line.process = process_of_device_.emplace(device.get(), std::min(next, trace_row::first_worker - 1))
                           .first->second;
        processes_[line.process].name = "application: " + device.name();
    }
    return line;
}

void command_timeline::add(command_note command) {
    auto line = queues_.find(command.queue->get());
    if (line == queues_.end()) line = queues_.emplace(command.queue->get(), state_for(command)).first;
    open_command& added = line->second.open.emplace_back(open_command{std::move(command)});
    if (added.note.event)
        by_event_[added.note.event.get()] = &added;
    else
        added.seen_ended = added.note.record.end;
}

void command_timeline::add(wait_note wait) {
    const auto saw_ended = [&](open_command& command) {
        // A command that came later only has the same address.
        if (command.note.record.start <= wait.record.start)
            command.seen_ended = std::min(command.seen_ended, wait.record.end);
    };
    if (const auto found = by_event_.find(wait.command); found != by_event_.end()) saw_ended(*found->second);
    if (const auto line = queues_.find(wait.queue); line != queues_.end()) {
        wait.record.worker = line->second.worker;
        if (wait.command == nullptr) std::ranges::for_each(line->second.open, saw_ended);
    }
    if (wait.record.end - wait.record.start < shortest_wait) return;
    wait.record.name = "wait for a device";
    add_to_trace(std::move(wait.record));
}

void command_timeline::poll() {
    for (auto& [raw, line] : queues_) {
        for (open_command& command : line.open) {
            const ocl::event& event = command.note.event;
            const cl_int status =
                event ? asked_or([&] { return event.status(); }, cl_int{CL_INVALID_EVENT}) : CL_COMPLETE;
            if (status > CL_COMPLETE && line.is_in_order()) break;
            if (status > CL_COMPLETE) continue;
            command.status = status;
            command.seen_ended = std::min(command.seen_ended, trace_now());
        }
    }
}

void command_timeline::record_ended() {
    for (auto& [raw, line] : queues_) {
        trace_time next_end = never;
        if (line.is_in_order())
            std::for_each(line.open.rbegin(), line.open.rend(), [&](open_command& command) {
                next_end = command.seen_ended = std::min(command.seen_ended, next_end);
            });
        for (open_command& command : line.open)
            if (command.status) record(line, command);
        line.open.remove_if([](const open_command& command) { return command.status.has_value(); });
    }
}

void command_timeline::record(queue_state& line, open_command& command) {
    assert(command.status && command.seen_ended != never);
    by_event_.erase(command.note.event.get());
    trace_record& made = command.note.record;
    made.end = std::max(command.seen_ended, made.start);
    made.worker = line.worker;
    if (made.name.empty()) made.name = name_of(made.kind);
    if (*command.status != CL_COMPLETE) {
        made.outcome = *command.status < 0 ? ocl::code_name(*command.status) : "unfinished";
    } else if ((line.properties & CL_QUEUE_PROFILING_ENABLE) != 0) {
        const device_times told =
            asked_or([&] { return device_times_of(command.note.event); }, device_times{});
        if (const auto times = processes_[line.process].clock.translate(told, {made.start, made.end})) {
            made.start = times->start;
            made.end = times->end;
            made.is_timed_by_device = true;
        }
    }
    place_on_row(line, made);

    add_to_trace(std::move(made));
}

void command_timeline::place_on_row(const queue_state& line, trace_record& record) {
    process_state& process = processes_[line.process];
    std::vector<row_state>& rows = process.rows[line.queue->get()];
    auto free = std::ranges::find_if(
        rows, [&](const row_state& each) { return line.is_in_order() || each.busy_until <= record.start; });
    if (free == rows.end()) {
        ++process.threads;
        free = rows.insert(
            free, {std::make_shared<trace_row>(trace_row{line.process, process.threads, process.name,
                                                         fmt::format("queue {}", process.threads)})});
    }
    // In order, a command begins only when the one before it has ended.
    record.start = std::max(record.start, free->busy_until);
    free->busy_until = record.end = std::max(record.end, record.start);
    record.row = free->row;
}

bool command_timeline::has_open_commands() const {
    return std::ranges::any_of(queues_, [](const auto& each) { return !each.second.open.empty(); });
}

bool command_timeline::workers_are_behind(trace_time time) const {
    bool any_is_behind = false;
    for (const auto& each : queues_) {
        const queue_state& line = each.second;
        if (line.worker && !line.open.empty() && line.open.front().note.record.start < time)
            any_is_behind |= asked_or([&] { return line.queue->flush(), true; }, false);
    }
    return any_is_behind;
}

void command_timeline::cut_off(trace_time time) {
    for (auto& [raw, line] : queues_) {
        for (open_command& command : line.open) {
            if (command.note.record.start >= time) continue;
            command.status = CL_RUNNING;
            command.seen_ended = time;
        }
    }
    record_ended();
}

void command_timeline::release_idle_queues() {
    std::erase_if(queues_, [](const auto& each) { return each.second.open.empty(); });
}

} // namespace yoke::detail
