#include "memory/command_stream.hpp"

#include "memory/event_wait.hpp"
#include "memory/interruptible_wait.hpp"
#include "trace/recorder.hpp"

namespace yoke::detail {
namespace {

/// A caller that is this many commands ahead of the device waits for half of them, which bounds live events.
constexpr std::size_t most_open_commands = 512;

/// The most kernels in a row that go without an event.
constexpr std::size_t most_unwatched_commands = 255;

/// The most brief kernels in a row that are still waited for as one.
constexpr std::size_t most_brief_kernels = 32;

thread_local bool has_reserved_room = false;

/// Cheaper than a wait, and leaves nothing in a trace.
bool has_ended_well(const ocl::event& command) noexcept {
    try {
        return command.status() == CL_COMPLETE;
    } catch (const ocl::error&) {
        return false;
    }
}

bool is_pending(const std::shared_future<void>& feed) {
    return feed.valid() && feed.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

bool finishes_well(const ocl::queue& queue) noexcept {
    try {
        queue.finish();
        return true;
    } catch (const ocl::error&) {
        return false;
    }
}

} // namespace

command_stream::command_stream(ocl::queue queue, const device_facts& device)
    : queue_(std::move(queue)), device_(device), in_order_(queue_.is_in_order()) {}

/// Makes room for a command and checks its inputs. Returns its ticket's `since`.
std::uint64_t command_stream::admit(std::span<const ticket> inputs) {
    const std::uint64_t ended = ended_;
    const auto is_after_all_failures = [last = last_failure_.load()](ticket input) {
        return input.since >= last || input.serial == 0;
    };
    if (failures_seen_ == failures_thrown() && submitted_ - ended < most_open_commands &&
        std::ranges::all_of(inputs, is_after_all_failures))
        return ended;
    std::unique_lock lock(mutex_);
    if (failures_seen_ != failures_thrown()) close_failed_job(lock);
    if (!has_reserved_room) await_room(lock);
    for (const ticket input : inputs) throw_if_spoilt(input);
    return ended_;
}

void command_stream::make_room() noexcept {
    if (const std::uint64_t ended = ended_; submitted_ - ended < most_open_commands) return;
    std::unique_lock lock(mutex_);
    await_room(lock);
}

void command_stream::await_room(std::unique_lock<std::mutex>& lock) noexcept {
    if (submitted_ - ended_ < most_open_commands) return;
    const interruptible_waits scope; // an interrupted job passes the limit, so that it is queued whole
    settle_through(ended_ + most_open_commands / 2, lock);
}

command_stream::reserved_room::reserved_room(command_stream& stream) noexcept {
    stream.make_room();
    has_reserved_room = true;
}

command_stream::reserved_room::~reserved_room() {
    has_reserved_room = false;
}

/// Profiling costs a GPU more than a launch does, so only the commands that ask for it get such a queue.
void command_stream::change_queue() {
    if (!timed_queue_)
        timed_queue_ = ocl::queue(queue_.context(), queue_.device(), CL_QUEUE_PROFILING_ENABLE);
    const ocl::queue& next = current_ == &queue_ ? timed_queue_ : queue_;
    if (has_ended(submitted_)) {
        current_ = &next;
        return;
    }
    const ocl::event all_before = current_.load()->marker();
    watch(all_before, {});
    ocl::event barrier = next.barrier(all_before);
    current_ = &next;
    watch(std::move(barrier), {});
}

/// On NVIDIA's driver an event and a flush cost as much as the launch. There a kernel that fails ruins its
/// context, so the next event tells of it, and so does `clFinish`. The first command after a wait is likely
/// to be waited for itself.
ocl::event command_stream::enqueue_kernel(const ocl::queue& queue, const ocl::kernel& function,
                                          const ocl::nd_range& range, next_step next) {
    const bool is_first = submitted_ == ended_;
    if (device_.nvidia_compute_capability == 0 || !in_order_ || unwatched_ == most_unwatched_commands ||
        (is_first && next == next_step::unknown) || tracing())
        return queue.launch(function, range);
    if (command_notes* const notes = command_notes::of_this_thread; notes != nullptr && notes->is_awaited) {
        if (notes->is_timed || next != next_step::flush_or_wait) return queue.launch(function, range);
        notes->last_kernel = {this, submitted_ + 1, queue.launch(function, range)};
        return {};
    }
    queue.launch_without_event(function, range);
    if (next == next_step::brief_wait &&
        (is_first || (brief_kernel_ == submitted_ && submitted_ - ended_ < most_brief_kernels)))
        brief_kernel_.store(submitted_ + 1, std::memory_order_relaxed);
    return {};
}

bell_arguments command_stream::arm(const bell& offered, std::size_t groups) {
    if (!in_order_ || groups > bell::most_groups_per_unit * device_.compute_units ||
        submitted_ - ended_ >= most_brief_kernels)
        return {};
    bell_ = &offered;
    ringing_kernel_ = submitted_ + 1;
    // Each buffer that a launch names costs the driver time.
    return {groups > 1 ? offered.arrivals.get() : nullptr, offered.word.get(), ringing_kernel_};
}

bool command_stream::hears_bell(std::uint64_t serial) const noexcept {
    if (serial != ringing_kernel_) return false;
    const std::atomic_ref heard(*bell_.load()->heard);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
    for (unsigned looks = 1; heard < serial; ++looks)
        if (looks % 1024 == 0 && std::chrono::steady_clock::now() > deadline) return false;
    return true;
}

/// If the call fails, the kernels stay open, and an event says how they ended.
void command_stream::finish_briefly(std::uint64_t serial) noexcept {
    if (device_.nvidia_compute_capability == 0 || serial != submitted_ || has_ended(serial) || tracing())
        return;
    if (!hears_bell(serial) && !finishes_well(*current_)) return;
    const std::lock_guard in_turn(submitting_);
    const std::lock_guard lock(mutex_);
    unwatched_ = std::min<std::size_t>(unwatched_, submitted_ - serial); // others may have come meanwhile
    if (submitted_ == serial) needs_flush_ = false;
    if (!open_.empty() && open_.front().serial <= serial)
        add_answer(serial, {});
    else if (ended_ < serial)
        ended_ = serial;
}

void command_stream::watch_after_all(const kernel_event& launched) {
    const std::lock_guard lock(mutex_);
    add_answer(launched.serial, launched.event);
}

/// Has an event answer for a command that was submitted with none. A null one says that it ended well.
void command_stream::add_answer(std::uint64_t serial, const ocl::event& command) {
    const auto place = std::ranges::lower_bound(open_, serial, {}, &open_command::serial);
    if (!has_ended(serial) && (place == open_.end() || place->serial != serial))
        open_.insert(place, {.serial = serial, .event = command});
}

std::uint64_t command_stream::watch_kernel(ocl::event command, next_step next) {
    if (command && next != next_step::flush_or_wait) return watch(std::move(command), {});
    needs_flush_.store(true, std::memory_order_release);
    if (command) return add_open({.event = std::move(command)});
    ++unwatched_;
    const std::uint64_t serial = submitted_ + 1;
    submitted_.store(serial, std::memory_order_release); // only the holder of `submitting_` writes it
    return serial;
}

std::uint64_t command_stream::watch(ocl::event command, command_feed feed) {
    if (!command) return watch_kernel({}, next_step::unknown);
    flush_through(*current_, command);
    needs_flush_.store(false, std::memory_order_relaxed);
    return add_open({.event = std::move(command), .feed = std::move(feed)});
}

void command_stream::flush() noexcept {
    if (!needs_flush_ || !needs_flush_.exchange(false)) return;
    try {
        current_.load()->flush();
    } catch (const ocl::error&) {
        finishes_well(*current_); // which flushes too
    }
}

std::uint64_t command_stream::add_open(open_command command) {
    const std::lock_guard lock(mutex_);
    command.serial = submitted_ + 1;
    open_.push_back(std::move(command));
    unwatched_ = 0;
    return ++submitted_;
}

ticket command_stream::fence() noexcept {
    const std::lock_guard in_turn(submitting_);
    try {
        if (unwatched_ > 0) watch(current_.load()->marker(), {});
    } catch (const ocl::error& refusal) {
        // Nothing can tell any more how those commands end, but their memory must not be let go before.
        finishes_well(*current_);
        add_open({.status = refusal.code()});
    }
    return {submitted_, submitted_};
}

/// A job throws at the first worker on which it is found to have failed, and may have failed on this one too.
/// Its commands must be settled before the next job's first, whose ticket they would spoil.
void command_stream::close_failed_job(std::unique_lock<std::mutex>& lock) noexcept {
    const std::uint64_t thrown = failures_thrown();
    const std::uint64_t newest = submitted_;
    const bool caller_knows = last_failure_of_this_thread() > failures_seen_;
    settle_through(newest, lock);
    failures_seen_ = std::max(failures_seen_.load(), thrown);
    if (caller_knows) reported_ = std::max(reported_.load(), newest);
}

void command_stream::wait(ticket command) {
    if (command.serial == brief_kernel_) finish_briefly(command.serial);
    std::unique_lock lock(mutex_);
    settle_through(command.serial, lock);
    if (!has_ended(command.serial)) throw interrupted();
    throw_if_spoilt(command);
}

void command_stream::wait_for_another(ticket command) {
    std::unique_lock lock(mutex_);
    settle_through(command.serial, lock);
    if (const failure* const found = failure_in(command)) found->raise(device_);
}

ticket command_stream::all_unreported() {
    if (failures_seen_ != failures_thrown()) {
        std::unique_lock lock(mutex_);
        close_failed_job(lock);
    }
    return {submitted_, reported_};
}

bool command_stream::was_reported(ticket command) {
    const std::lock_guard lock(mutex_);
    return failure_in({command.serial, std::max(command.since, reported_.load())}) == nullptr;
}

void command_stream::wait_for_all() {
    std::unique_lock lock(mutex_);
    const std::uint64_t newest = submitted_;
    settle_through(newest, lock);
    if (!has_ended(newest)) throw interrupted();
    throw_if_spoilt({newest, reported_});
}

void command_stream::drain() noexcept {
    std::unique_lock lock(mutex_);
    settle_through(submitted_, lock);
}

void command_stream::wait_for_queue() {
    const ticket marker = submit(ticket{}, [](const ocl::queue& queue) { return queue.marker(); });
    wait({marker.serial, marker.serial - 1});
}

bool command_stream::is_known_to_be_spoilt(ticket command) {
    const std::lock_guard lock(mutex_);
    return failure_in(command) != nullptr;
}

/// Under `interruptible_waits` it may return before the command has ended.
void command_stream::settle_through(std::uint64_t serial, std::unique_lock<std::mutex>& lock) noexcept {
    if (serial <= ended_) return;
    const bool may_give_up = interruptible_waits::are_on();
    // A trace learns each command's end from the wait for it. That costs nothing where waiting is polling.
    if (tracing() && device_.kind != device_kind::cpu)
        for (std::uint64_t next = ended_ + 1; next < serial; next = ended_ + 1) {
            settle_through(next, lock);
            if (!has_ended(next)) return;
        }
    if (serial > ended_ && (open_.empty() || open_.back().serial < serial)) {
        lock.unlock();
        fence();
        lock.lock();
    }
    // On a CPU the driver's wait would flush.
    if (serial > ended_ && needs_flush_ && (device_.kind != device_kind::cpu || may_give_up)) {
        lock.unlock();
        flush();
        lock.lock();
    }
    if (serial <= ended_) return;
    // Other threads may go on submitting while this one waits. The event is borrowed only if retaining it
    // works.
    bool has_given_up = false;
    try {
        const ocl::event command = std::ranges::lower_bound(open_, serial, {}, &open_command::serial)->event;
        lock.unlock();
        if (may_give_up)
            has_given_up = !await_event_or_interruption(command, device_);
        else
            await_event(command, device_, urgency::eager);
    } catch (const ocl::error&) {
        lock.unlock();
    }
    lock.lock();
    while (ended_ < serial && !has_given_up) {
        if (const std::shared_future<void> feed = open_.front().feed.outcome; is_pending(feed)) {
            lock.unlock(); // the thread that feeds it may be waiting for this stream
            feed.wait();
            lock.lock();
        } else {
            settle_oldest();
        }
    }
}

void command_stream::settle_oldest() noexcept {
    const open_command& oldest = open_.front();
    failure found{has_ended_well(oldest.event) ? oldest.status
                                               : await_event(oldest.event, device_, urgency::eager)};
    try {
        if (oldest.feed.outcome.valid()) oldest.feed.outcome.get();
    } catch (...) {
        found.of_feed = std::current_exception();
    }
    if (found.status < 0 || found.of_feed) {
        failures_.emplace(ended_ + 1, std::move(found));
        last_failure_ = ended_ + 1;
    }
    ended_ = oldest.serial;
    open_.pop_front();
}

const command_stream::failure* command_stream::failure_in(ticket command) const {
    const auto first = failures_.upper_bound(command.since);
    return first == failures_.end() || first->first > command.serial ? nullptr : &first->second;
}

void command_stream::throw_if_spoilt(ticket command) {
    const failure* const found = failure_in(command);
    if (found == nullptr) return;
    reported_ = std::max(reported_.load(), command.serial);
    found->raise(device_);
}

void command_stream::failure::raise(const device_facts& device) const {
    if (of_feed) fail_elsewhere(of_feed);
    fail_after_acceptance(device, status);
}

} // namespace yoke::detail
