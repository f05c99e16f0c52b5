#include "memory/command_stream.hpp"

#include "memory/device_failure.hpp"
#include "memory/event_wait.hpp"
#include "trace/recorder.hpp"

namespace yoke::detail {
namespace {

/// A caller that is this many commands ahead of the device waits for half of them, which bounds live events.
constexpr std::size_t most_open_commands = 512;

/// Cheaper than a wait, and leaves nothing in a trace.
bool has_ended_well(const ocl::event& command) noexcept {
    try {
        return command.status() == CL_COMPLETE;
    } catch (const ocl::error&) {
        return false;
    }
}

} // namespace

command_stream::command_stream(ocl::queue queue, const device_facts& device)
    : queue_(std::move(queue)), device_(device), in_order_(queue_.is_in_order()) {}

ticket command_stream::submit(std::span<const ticket> inputs, const void* callable,
                              ocl::event (*enqueue)(const void*, const ocl::queue&)) {
    std::unique_lock lock(mutex_);
    if (failures_seen_ != failures_thrown()) close_failed_job(lock);
    if (open_.size() >= most_open_commands) settle_through(ended_ + most_open_commands / 2, lock);
    for (const ticket input : inputs) throw_if_spoilt(input);
    try {
        if (!in_order_) queue_.barrier();
        open_.push_back(enqueue(callable, queue_));
    } catch (const ocl::error& refusal) {
        fail_refused(device_, refusal);
    }
    flush_through(queue_, open_.back());
    return {++submitted_, ended_};
}

/// A job throws at the first worker on which it is found to have failed, and may have failed on this one too.
/// Its commands must be settled before the next job's first, whose ticket they would spoil.
void command_stream::close_failed_job(std::unique_lock<std::mutex>& lock) noexcept {
    const std::uint64_t thrown = failures_thrown();
    const std::uint64_t newest = submitted_;
    const bool caller_knows = last_failure_of_this_thread() > failures_seen_;
    settle_through(newest, lock);
    failures_seen_ = std::max(failures_seen_, thrown);
    if (caller_knows) reported_ = std::max(reported_, newest);
}

void command_stream::wait(ticket command) {
    std::unique_lock lock(mutex_);
    settle_through(command.serial, lock);
    throw_if_spoilt(command);
}

void command_stream::wait_for_all() {
    std::unique_lock lock(mutex_);
    const std::uint64_t newest = submitted_;
    settle_through(newest, lock);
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

void command_stream::settle_through(std::uint64_t serial, std::unique_lock<std::mutex>& lock) noexcept {
    // A trace learns each command's end from the wait for it. That costs nothing where waiting is polling.
    if (tracing() && device_.kind != device_kind::cpu)
        while (ended_ + 1 < serial) settle_through(ended_ + 1, lock);
    if (serial <= ended_) return;
    // Other threads may go on submitting while this one waits. The event is borrowed only if retaining it
    // works.
    try {
        const ocl::event command = open_[serial - ended_ - 1];
        lock.unlock();
        await_event(command, device_, urgency::eager);
    } catch (const ocl::error&) {
        lock.unlock();
    }
    lock.lock();
    while (ended_ < serial) settle_oldest();
}

void command_stream::settle_oldest() noexcept {
    const cl_int status =
        has_ended_well(open_.front()) ? CL_COMPLETE : await_event(open_.front(), device_, urgency::eager);
    if (status < 0) failures_.emplace(ended_ + 1, status);
    open_.pop_front();
    ++ended_;
}

void command_stream::throw_if_spoilt(ticket command) {
    const auto failure = failures_.upper_bound(command.since);
    if (failure == failures_.end() || failure->first > command.serial) return;
    reported_ = std::max(reported_, command.serial);
    fail_after_acceptance(device_, failure->second);
}

} // namespace yoke::detail
