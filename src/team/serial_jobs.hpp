#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace yoke::detail {

/// Jobs that run one after another, in the order in which they were added. For any thread.
class serial_jobs {
public:
    /// The jobs that have not ended may hold that many bytes together.
    explicit serial_jobs(std::size_t most_bytes) : most_bytes_(most_bytes) {}

    /// Adds a job that holds `bytes` until it has run, first waiting for room. It must not throw. Returns
    /// whether the line was idle, in which case the caller must have some thread call `work`.
    [[nodiscard]] bool add(std::function<void()> job, std::size_t bytes);

    /// Runs jobs until none is left.
    void work();

private:
    struct entry {
        std::function<void()> job;
        std::size_t bytes = 0;
    };

    const std::size_t most_bytes_;
    std::mutex mutex_;
    std::condition_variable job_ended_;
    std::deque<entry> entries_; ///< the first is running
    std::size_t bytes_ = 0;
};

} // namespace yoke::detail
