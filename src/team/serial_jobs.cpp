#include "team/serial_jobs.hpp"

#include <utility>

namespace yoke::detail {

bool serial_jobs::add(std::function<void()> job, std::size_t bytes) {
    std::unique_lock lock(mutex_);
    job_ended_.wait(lock, [&] { return entries_.empty() || bytes_ + bytes <= most_bytes_; });
    entries_.push_back({std::move(job), bytes});
    bytes_ += bytes;
    return entries_.size() == 1;
}

void serial_jobs::work() {
    std::unique_lock lock(mutex_);
    while (!entries_.empty()) {
        std::function<void()> job = std::exchange(entries_.front().job, nullptr);
        lock.unlock();
        job();
        job = nullptr;
        lock.lock();
        bytes_ -= entries_.front().bytes;
        entries_.pop_front();
        job_ended_.notify_all();
    }
}

} // namespace yoke::detail
