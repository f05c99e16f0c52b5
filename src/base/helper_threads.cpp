#include "base/helper_threads.hpp"
#include "base/fail.hpp"

#include "base/thread_context.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>

namespace yoke::detail {
namespace {

thread_local bool is_helper_thread = false;

class helper_pool {
public:
    void post(std::function<void()> job) {
        const std::lock_guard lock(mutex_);
        if (idle_ <= waiting_.size()) {
            std::thread([this] { serve(); }).detach();
            ++idle_;
        }
        waiting_.push_back(std::move(job));
        ++unfinished_;
        job_posted_.notify_one();
    }

    void wait_until_idle() {
        std::unique_lock lock(mutex_);
        job_ended_.wait(lock, [&] { return unfinished_ <= (is_helper_thread ? 1U : 0U); });
    }

private:
    void serve() {
        is_helper_thread = true;
        std::unique_lock lock(mutex_);
        while (job_posted_.wait_for(lock, std::chrono::seconds(5), [&] { return !waiting_.empty(); })) {
            std::function<void()> job = std::move(waiting_.front());
            waiting_.pop_front();
            --idle_;
            lock.unlock();
            job();
            job = nullptr;
            lock.lock();
            ++idle_;
            --unfinished_;
            job_ended_.notify_all();
        }
        --idle_;
    }

    std::mutex mutex_;
    std::condition_variable job_posted_;
    std::condition_variable job_ended_;
    std::deque<std::function<void()>> waiting_;
    std::size_t idle_ = 0;
    std::size_t unfinished_ = 0;
};

helper_pool& helpers() {
    static auto* const pool = new helper_pool; // never destroyed: idle helpers wait on it during exit
    return *pool;
}

} // namespace

void run_in_background(std::function<void()> job) {
    if (thread_context handed_down = scoped_thread_context::current())
        job = [inner = std::move(job), handed_down = std::move(handed_down)] {
            const scoped_thread_context inherited(handed_down);
            inner();
        };
    helpers().post(std::move(job));
}

void run_side_by_side(std::size_t count, const std::function<void(std::size_t)>& job) {
    std::mutex mutex;
    std::condition_variable ended;
    std::size_t running = count;
    std::exception_ptr first_failure;
    const auto run_one = [&](std::size_t index) {
        std::exception_ptr failure = failure_of([&] { job(index); });
        const std::lock_guard lock(mutex);
        if (!first_failure) first_failure = failure;
        failure = nullptr; // let go under the lock, before the waiting thread can use the exception
        --running;
        ended.notify_one();
    };
    for (std::size_t index = 1; index < count; ++index) {
        try {
            run_in_background([&run_one, index] { run_one(index); });
        } catch (const std::system_error&) {
            run_one(index);
        }
    }
    if (count > 0) run_one(0);
    std::unique_lock lock(mutex);
    ended.wait(lock, [&] { return running == 0; });
    if (first_failure) std::rethrow_exception(first_failure);
}

void wait_for_background_jobs() {
    helpers().wait_until_idle();
}

} // namespace yoke::detail
