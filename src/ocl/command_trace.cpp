#include "ocl/command_trace.hpp"

#include "base/log.hpp"
#include "base/settings.hpp"
#include "ocl/call.hpp"
#include "ocl/command_timeline.hpp"
#include "os/process_exit.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <span>
#include <thread>

namespace yoke::detail {
namespace {

/// Between two looks at the open commands. It is how late the end may be of one that nobody waits for, and a
/// shorter one takes a noticeable part of a core from a CPU device.
constexpr std::chrono::milliseconds watch_pause(1);

/// How far back a wait looks for the note of its command.
constexpr std::size_t most_recent_notes = 16;

/// After this long with nothing to follow, the watcher sleeps until it is woken.
constexpr trace_time longest_idle = 100'000'000;

template <class Action>
void log_if_it_throws(const Action& action) noexcept {
    try {
        action();
    } catch (const std::exception& failure) {
        log(log_topic::schedule, "something is missing from the trace: {}", failure.what());
    }
}

class command_watcher {
public:
    static command_watcher& instance() {
        static auto* const watcher =
            new command_watcher; // never destroyed: its thread sleeps through the exit
        return *watcher;
    }

    void post(const ocl::queue& on, command_note note) {
        start();
        std::unique_lock lock(notes_mutex_);
        if (const auto known = queues_.find(on.get()); known != queues_.end())
            note.queue = known->second.lock();
        if (!note.queue) {
            lock.unlock();
            note.queue = std::make_shared<const ocl::queue>(on);
            lock.lock();
            std::erase_if(queues_, [](const auto& each) { return each.second.expired(); });
            queues_[on.get()] = note.queue;
        }
        commands_.push_back(std::move(note));
        wake();
    }

    /// With `tells_all`, the command's event has nothing to add, and is let go now: NVIDIA's driver is slower
    /// for each event that lives on.
    void post(wait_note note, bool tells_all) {
        start();
        ocl::event spent; // released after the lock
        const std::lock_guard lock(notes_mutex_);
        const std::size_t recent = tells_all ? std::min(commands_.size(), most_recent_notes) : 0;
        for (command_note& each : std::span(commands_).last(recent)) {
            if (each.event.get() != note.command) continue;
            spent = std::exchange(each.event, {});
            each.record.end = note.record.end;
        }
        waits_.push_back(std::move(note));
        wake();
    }

    /// Calls `use(timeline)`, with every note so far taken in and every ended command recorded.
    template <class Use>
    void with_timeline(const Use& use) {
        const std::lock_guard lock(timeline_mutex_);
        catch_up();
        use(timeline_);
    }

private:
    void start() {
        std::call_once(started_, [this] {
            call_before_trace_ends([] { instance().settle(); });
            call_before_exit([] { log_if_it_throws([] { instance().stop(); }); });
            std::thread([this] { watch(); }).detach();
        });
    }

    void wake() {
        if (std::exchange(is_asleep_, false)) woken_.notify_one();
    }

    bool take_notes() {
        std::unique_lock lock(notes_mutex_);
        commands_.swap(taken_commands_); // so that both keep their room
        waits_.swap(taken_waits_);
        lock.unlock();
        const bool has_any = !taken_commands_.empty() || !taken_waits_.empty();
        for (command_note& note : taken_commands_) log_if_it_throws([&] { timeline_.add(std::move(note)); });
        for (wait_note& note : taken_waits_) log_if_it_throws([&] { timeline_.add(std::move(note)); });
        taken_commands_.clear();
        taken_waits_.clear();
        return has_any;
    }

    void catch_up() {
        if (has_stopped_) return;
        if (take_notes()) last_busy_ = trace_now();
        timeline_.poll();
        take_notes();
        timeline_.record_ended();
    }

    /// Returns whether to look again before the next note.
    bool look() {
        const std::lock_guard lock(timeline_mutex_);
        if (has_stopped_) return false;
        catch_up();
        if (timeline_.has_open_commands()) last_busy_ = trace_now();
        if (trace_now() - last_busy_ < longest_idle) return true;
        timeline_.release_idle_queues();
        return false;
    }

    [[noreturn]] void watch() noexcept {
        for (;;) {
            bool is_busy = true;
            log_if_it_throws([&] {
                is_busy = look();
                write_trace_backlog();
            });
            std::this_thread::sleep_for(watch_pause);
            std::unique_lock lock(notes_mutex_);
            is_asleep_ = !is_busy && commands_.empty() && waits_.empty();
            woken_.wait(lock, [&] { return !is_asleep_; });
        }
    }

    /// Waits for the workers' commands. The application's own may never end, so they are cut off.
    void settle() {
        if (exiting()) return;
        const trace_time now = trace_now();
        for (bool is_behind = true; is_behind;) {
            with_timeline([&](command_timeline& timeline) {
                is_behind = !has_stopped_ && timeline.workers_are_behind(now);
                if (is_behind) return;
                timeline.cut_off(now);
                timeline.release_idle_queues();
            });
            if (is_behind) std::this_thread::sleep_for(watch_pause);
        }
    }

    void stop() {
        settle();
        const std::lock_guard lock(timeline_mutex_);
        has_stopped_ = true;
    }

    std::once_flag started_;

    std::mutex notes_mutex_; ///< never held while a driver is called
    std::condition_variable woken_;
    std::vector<command_note> commands_;
    std::vector<wait_note> waits_;
    std::map<cl_command_queue, std::weak_ptr<const ocl::queue>> queues_;
    bool is_asleep_ = false;

    std::mutex timeline_mutex_;
    command_timeline timeline_;
    std::vector<command_note> taken_commands_;
    std::vector<wait_note> taken_waits_;
    trace_time last_busy_ = 0;
    bool has_stopped_ = false;
};

} // namespace

void traced_command::note(const ocl::queue& on, const ocl::event& queued,
                          const ocl::kernel* function) const noexcept {
    std::shared_ptr<const trace_context> context = current_trace_context();
    if (context && context->hides_commands) return;
    trace_record record{.kind = kind_, .start = before_, .context = std::move(context), .bytes = bytes_};
    if (function != nullptr) log_if_it_throws([&] { record.name = function->name(); });
    log_if_it_throws([&] { command_watcher::instance().post(on, {nullptr, queued, std::move(record)}); });
}

/// The device is at work meanwhile, so what can be found out now costs nothing.
void traced_wait::begin(const ocl::event& command) noexcept {
    command_ = command.get();
    start_ = trace_now();
    log_if_it_throws([&] {
        row_ = this_threads_row();
        if (command) queue_ = command.info<CL_EVENT_COMMAND_QUEUE>();
    });
}

void traced_wait::ask_who_times_it() noexcept {
    log_if_it_throws([&] {
        cl_command_queue_properties mode = 0;
        YOKE_CL_CALL(clGetCommandQueueInfo, queue_, CL_QUEUE_PROPERTIES, sizeof mode, &mode, nullptr);
        is_timed_by_device_ = (mode & CL_QUEUE_PROFILING_ENABLE) != 0;
    });
}

void traced_wait::end() noexcept {
    trace_record waited{.kind = activity::wait,
                        .start = start_,
                        .end = trace_now(),
                        .row = std::move(row_),
                        .context = current_trace_context()};
    if (!waited.row || (waited.context && waited.context->hides_commands)) return;
    log_if_it_throws([&] {
        const bool tells_all = saw_success_ && !is_timed_by_device_;
        command_watcher::instance().post({command_, queue_, std::move(waited)}, tells_all);
    });
}

cl_command_queue_properties traced_queue_properties(const ocl::device& target) {
    if (!tracing()) return 0;
    static const std::optional<std::string> clock = environment("YOKE_TRACE_CLOCK");
    const std::shared_ptr<const trace_context> context = current_trace_context();
    const bool is_worth_it =
        (context && context->is_one_of_many_chunks) || target.type() == CL_DEVICE_TYPE_CPU;
    return clock == "device" || (clock != "host" && is_worth_it) ? CL_QUEUE_PROFILING_ENABLE : 0;
}

void name_worker_in_traces(std::uint64_t id, const std::string& name, const ocl::queue& main_queue) {
    const worker_in_traces worker{name, main_queue.info<CL_QUEUE_CONTEXT>(),
                                  main_queue.info<CL_QUEUE_DEVICE>(), main_queue.get()};
    command_watcher::instance().with_timeline(
        [&](command_timeline& timeline) { timeline.add_worker(id, worker); });
}

void forget_worker_in_traces(std::uint64_t id) noexcept {
    log_if_it_throws([&] {
        command_watcher::instance().with_timeline(
            [&](command_timeline& timeline) { timeline.remove_worker(id); });
    });
}

} // namespace yoke::detail
