#include "mpi/chunk_runner.hpp"

#include "base/helper_threads.hpp"
#include "mpi/agreement.hpp"

namespace yoke::detail {

chunk_runner::chunk_runner(cluster_launch& launch) : launch_(launch) {
    run_in_background([this] { work(); });
}

chunk_runner::~chunk_runner() {
    std::unique_lock lock(mutex_);
    is_closing_ = true;
    changed_.notify_all();
    changed_.wait(lock, [&] { return !is_working_; });
}

void chunk_runner::add(index_range layers, std::vector<host_piece> data) {
    const std::lock_guard lock(mutex_);
    waiting_.push_back({layers, std::move(data)});
    changed_.notify_all();
}

std::optional<chunk_runner::outcome> chunk_runner::take_ended() {
    const std::lock_guard lock(mutex_);
    if (ended_.empty()) return std::nullopt;
    outcome oldest = std::move(ended_.front());
    ended_.pop_front();
    return oldest;
}

void chunk_runner::pause(backoff& idle) {
    const std::chrono::microseconds length = idle.next_pause();
    if (length.count() == 0) return;
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, length, [&] { return !ended_.empty(); });
}

void chunk_runner::work() noexcept {
    std::exception_ptr failure;
    std::unique_lock lock(mutex_);
    for (;;) {
        changed_.wait(lock, [&] { return is_closing_ || !waiting_.empty(); });
        if (waiting_.empty()) break;
        const order next = std::move(waiting_.front());
        waiting_.pop_front();
        lock.unlock();
        if (!failure) failure = failure_of([&] { launch_.run(next.layers, next.data); });
        lock.lock();
        ended_.push_back({next.layers, failure});
        changed_.notify_all();
    }
    is_working_ = false;
    changed_.notify_all();
}

} // namespace yoke::detail
