#pragma once

#include "yoke/base/error.hpp"
#include "yoke/team/team.hpp"

#include <future> // and with it std::chrono::duration; all of <chrono> is slow to compile
#include <optional>
#include <type_traits>

namespace yoke {

/// A task had not started when the time given to `invoke_all` ran out, and never will.
class YOKE_API task_cancelled : public error {
public:
    using error::error;
};

namespace detail {

class task_queue;

/// The outcome is delivered apart from the run, so that a ready future means that the worker is no longer
/// used.
class pool_task {
public:
    virtual ~pool_task() = default;
    virtual void run(const worker& on) = 0;
    /// Makes the future ready: with `failure`, or if that is null, with the result of `run`.
    virtual void deliver(std::exception_ptr failure) = 0;
    /// Makes the future ready with `reason` and touches nothing else. Throws if it is ready already.
    virtual void abandon(std::exception_ptr reason) = 0;
};

template <class Function>
using task_result = std::decay_t<std::invoke_result_t<Function&, worker>>;

template <class Function>
class typed_task final : public pool_task {
public:
    using result = task_result<Function>;

    explicit typed_task(Function function) : function_(std::move(function)) {}
    std::future<result> future() { return promise_.get_future(); }

    void run(const worker& on) override {
        if constexpr (std::is_void_v<result>)
            (*function_)(worker(on));
        else
            result_.emplace((*function_)(worker(on)));
    }

    void deliver(std::exception_ptr failure) override {
        function_.reset(); // what it captured may pin the worker
        if (failure) {
            result_.reset();
            promise_.set_exception(std::move(failure));
        } else if constexpr (std::is_void_v<result>) {
            promise_.set_value();
        } else {
            promise_.set_value(std::move(*result_));
            result_.reset();
        }
    }

    void abandon(std::exception_ptr reason) override { promise_.set_exception(std::move(reason)); }

private:
    std::optional<Function> function_;
    std::optional<std::conditional_t<std::is_void_v<result>, char, result>> result_;
    std::promise<result> promise_;
};

} // namespace detail

/// Runs whole tasks, in order of submission, each on the best free worker of a team. A task is called with
/// its worker, which is `team::current()` meanwhile, and ends when the work that it queued there has.
///
/// A worker that is removed or cannot start leaves its tasks to the others; with none left, they fail with
/// the reason. Any thread may use the pool, and a task may submit more. In a forked child, the pool's calls
/// and the futures of unfinished tasks throw `launch_error`, and its destructor waits for nothing.
class YOKE_API task_pool {
public:
    explicit task_pool(const team& workers = team::current());
    task_pool(const task_pool&) = delete;
    task_pool& operator=(const task_pool&) = delete;
    /// Waits for every task.
    ~task_pool();

    const team& workers() const noexcept;

    /// The future gets what `task(worker)` returns or throws.
    template <class Function>
    std::future<detail::task_result<Function>> submit(Function task) {
        auto typed = std::make_unique<detail::typed_task<Function>>(std::move(task));
        auto future = typed->future();
        std::vector<task_pointer> one;
        one.push_back(std::move(typed));
        enqueue(std::move(one));
        return future;
    }

    /// Submits `tasks`, and returns their futures in order once all have ended or `timeout` has passed. In
    /// that case the ones that have not started get `task_cancelled`, and running ones go on.
    template <class Function>
    std::vector<std::future<detail::task_result<Function>>>
    invoke_all(std::vector<Function> tasks,
               std::chrono::duration<double> timeout = std::chrono::duration<double>::max()) {
        std::vector<std::future<detail::task_result<Function>>> futures;
        std::vector<task_pointer> batch;
        for (Function& task : tasks) {
            auto typed = std::make_unique<detail::typed_task<Function>>(std::move(task));
            futures.push_back(typed->future());
            batch.push_back(std::move(typed));
        }
        run_batch(std::move(batch), timeout);
        return futures;
    }

    /// Returns when no task is waiting or running. From inside a task of this pool, it and `invoke_all` would
    /// wait for themselves, and throw `argument_error` instead.
    void wait() const;

private:
    using task_pointer = std::unique_ptr<detail::pool_task>;
    void enqueue(std::vector<task_pointer> tasks);
    void run_batch(std::vector<task_pointer> tasks, std::chrono::duration<double> timeout);

    std::shared_ptr<detail::task_queue> queue_;
};

} // namespace yoke
