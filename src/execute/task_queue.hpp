#pragma once

#include "base/thread_context.hpp"
#include "yoke/execute/task_pool.hpp"

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <set>

namespace yoke::detail {

/// The tasks of one pool, and the state of its workers. A worker borrows a helper thread while there are
/// tasks, so an idle pool holds no thread and pins nothing, and the process ends its tasks before it exits.
///
/// Say workers 0 and 1 are free, and tasks a, b and c are added. Both become busy, and take a and b. Worker 1
/// turns out to have been removed: it is lost, and b goes back to the front. Worker 0 runs b and c after a,
/// and is free again. Had it been removed too, it would stay, as the last, and fail each task with the
/// reason.
class task_queue : public std::enable_shared_from_this<task_queue> {
public:
    using batch_id = std::uint64_t;

    /// A forked child never destroys its copy, for which threads that it lacks may seem to wait.
    static std::shared_ptr<task_queue> make(const team& workers);

    const team& workers() const { return workers_; }
    bool is_served_by_this_thread() const;

    batch_id add(std::vector<std::unique_ptr<pool_task>> tasks);
    void wait_for_all();

    /// Waits for a batch, but after `timeout` cancels its tasks that have not started.
    void wait_or_cancel(batch_id batch, std::chrono::duration<double> timeout);

private:
    enum class worker_is { free, busy, lost };
    struct entry {
        batch_id batch;
        std::unique_ptr<pool_task> task;
        thread_context of_submitter = scoped_thread_context::current();
    };

    explicit task_queue(const team& workers) : workers_(workers), states_(workers.size(), worker_is::free) {}

    /// The handlers of `fork`. The child fails every task that it will never end.
    static void lock_all() noexcept;
    static void unlock_all() noexcept;
    static void abandon_all() noexcept;

    void wake_workers(std::size_t count, std::unique_lock<std::mutex>& lock);
    void serve(std::size_t position) noexcept;
    void serve_one(std::size_t position, std::unique_lock<std::mutex>& lock);
    void finish(entry ended, std::exception_ptr failure, std::unique_lock<std::mutex>& lock);

    const team workers_;
    std::mutex mutex_;
    std::condition_variable task_ended_;
    std::vector<worker_is> states_;
    std::deque<entry> waiting_;
    std::set<pool_task*> undelivered_;           ///< Waiting or running.
    std::map<batch_id, std::size_t> unfinished_; ///< Only batches that still have tasks.
    batch_id last_batch_ = 0;
};

} // namespace yoke::detail
