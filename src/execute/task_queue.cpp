#include "execute/task_queue.hpp"
#include "base/fail.hpp"
#include <cassert>

#include "base/helper_threads.hpp"
#include "os/process_exit.hpp"
#include "team/worker_state.hpp"

#include <fmt/core.h>

#include <system_error>

namespace yoke::detail {
namespace {

thread_local const task_queue* served_queue = nullptr;

struct live_queues {
    std::mutex mutex; ///< taken before that of any queue
    std::set<task_queue*> all;
};

live_queues& the_live_queues() {
    static auto* const queues = new live_queues; // never destroyed: a global pool may end later
    return *queues;
}

/// Runs `task` and waits for what it queued, also if it threw. Its own exception comes first.
std::exception_ptr run_to_end(pool_task& task, const worker& on) {
    const std::exception_ptr thrown = failure_of([&] { task.run(on); });
    const std::exception_ptr on_device = failure_of([&] { on.wait(); });
    return thrown ? thrown : on_device;
}

} // namespace

std::shared_ptr<task_queue> task_queue::make(const team& workers) {
    refuse_in_forked_child();
    live_queues& queues = the_live_queues();
    [[maybe_unused]] static const bool watches_forks =
        (call_around_forks(lock_all, unlock_all, abandon_all), true);
    std::shared_ptr<task_queue> made(new task_queue(workers), [&queues](task_queue* ended) {
        if (is_forked_child()) return;
        std::unique_lock lock(queues.mutex);
        queues.all.erase(ended);
        lock.unlock();
        delete ended;
    });
    const std::lock_guard lock(queues.mutex);
    queues.all.insert(made.get());
    return made;
}

void task_queue::lock_all() noexcept {
    the_live_queues().mutex.lock();
    for (task_queue* const queue : the_live_queues().all) queue->mutex_.lock();
}

void task_queue::unlock_all() noexcept {
    for (task_queue* const queue : the_live_queues().all) queue->mutex_.unlock();
    the_live_queues().mutex.unlock();
}

void task_queue::abandon_all() noexcept {
    for (task_queue* const queue : the_live_queues().all)
        for (pool_task* const task : queue->undelivered_)
            failure_of([&] { task->abandon(failure_of(refuse_in_forked_child)); });
    unlock_all();
}

bool task_queue::is_served_by_this_thread() const {
    return served_queue == this;
}

task_queue::batch_id task_queue::add(std::vector<std::unique_ptr<pool_task>> tasks) {
    refuse_in_forked_child();
    std::unique_lock lock(mutex_);
    const batch_id batch = ++last_batch_;
    for (std::unique_ptr<pool_task>& task : tasks) {
        waiting_.push_back({batch, std::move(task)});
        ++unfinished_[batch];
        undelivered_.insert(waiting_.back().task.get());
    }
    wake_workers(tasks.size(), lock);
    return batch;
}

void task_queue::wake_workers(std::size_t count, std::unique_lock<std::mutex>& lock) {
    for (; count > 0; --count) {
        const auto free = std::ranges::find(states_, worker_is::free);
        if (free == states_.end()) return;
        *free = worker_is::busy;
        const auto position = static_cast<std::size_t>(free - states_.begin());
        try {
            run_in_background([self = shared_from_this(), position] { self->serve(position); });
        } catch (const std::system_error&) { // no thread can be had
            lock.unlock();
            serve(position);
            lock.lock();
        }
    }
}

// NOLINTNEXTLINE(bugprone-exception-escape): only with no memory left, and then futures would hang instead
void task_queue::serve(std::size_t position) noexcept {
    const task_queue* const outer = std::exchange(served_queue, this);
    std::unique_lock lock(mutex_);
    while (!waiting_.empty() && states_[position] == worker_is::busy) serve_one(position, lock);
    if (states_[position] == worker_is::busy) states_[position] = worker_is::free;
    served_queue = outer;
}

void task_queue::serve_one(std::size_t position, std::unique_lock<std::mutex>& lock) {
    assert(lock.owns_lock() && states_[position] == worker_is::busy);
    entry next = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    const worker& on = workers_[position];
    std::exception_ptr failure;
    std::exception_ptr loss = failure_of([&] {
        const scoped_thread_context inherited(next.of_submitter);
        const scoped_team use(on);
        on.state()->context();
        failure = run_to_end(*next.task, on);
    });
    lock.lock();
    // The last worker stays even if it is lost, so that every task hears the reason.
    const auto others_lost = static_cast<std::size_t>(std::ranges::count(states_, worker_is::lost));
    if (!loss || others_lost + 1 == states_.size())
        return finish(std::move(next), loss ? std::move(loss) : std::move(failure), lock);
    states_[position] = worker_is::lost;
    waiting_.push_front(std::move(next));
    wake_workers(1, lock);
}

void task_queue::finish(entry ended, std::exception_ptr failure, std::unique_lock<std::mutex>& lock) {
    lock.unlock(); // delivering runs the user's destructors, which may use the pool
    auto in_moving = failure_of([&] { ended.task->deliver(std::move(failure)); });
    if (in_moving && !is_forked_child()) ended.task->deliver(std::move(in_moving)); // else it was abandoned
    lock.lock();
    undelivered_.erase(ended.task.get());
    lock.unlock();
    ended.task.reset();
    lock.lock();
    assert(unfinished_.contains(ended.batch));
    if (--unfinished_[ended.batch] > 0) return;
    unfinished_.erase(ended.batch);
    task_ended_.notify_all();
}

void task_queue::wait_for_all() {
    std::unique_lock lock(mutex_);
    task_ended_.wait(lock, [&] { return unfinished_.empty(); });
}

void task_queue::wait_or_cancel(batch_id batch, std::chrono::duration<double> timeout) {
    constexpr std::chrono::duration<double> century =
        std::chrono::years(100); // longer ones overflow the clock
    std::unique_lock lock(mutex_);
    if (task_ended_.wait_for(lock, std::clamp(timeout, {}, century),
                             [&] { return !unfinished_.contains(batch); }))
        return;
    std::deque<entry> kept;
    std::vector<entry> cancelled;
    for (entry& each : waiting_)
        each.batch == batch ? cancelled.push_back(std::move(each)) : kept.push_back(std::move(each));
    waiting_ = std::move(kept);
    const std::string reason =
        fmt::format("the task had not started after the timeout of {} s", timeout.count());
    for (entry& each : cancelled)
        finish(std::move(each), std::make_exception_ptr(task_cancelled(reason)), lock);
}

} // namespace yoke::detail
