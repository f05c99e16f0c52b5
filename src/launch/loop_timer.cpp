#include "launch/loop_timer.hpp"

#include <chrono>

namespace yoke::detail {

seconds loop_timer::now() {
    return std::chrono::duration<seconds>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::shared_ptr<loop_timer::sample> loop_timer::open(std::uint64_t round, std::uint64_t kind,
                                                     std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    while (lines_.size() < workers_) lines_.push_back(std::make_unique<serial_jobs>(0));
    return samples_.emplace_back(
        std::make_shared<sample>(sample{round, {kind, bytes, {}, std::vector<seconds>(workers_)}}));
}

void loop_timer::add_kernels(const std::shared_ptr<sample>& of, std::size_t member, worker_state& worker,
                             mark before) {
    command_stream& stream = worker.stream();
    // A helper may be slow to wake while the kernel has all cores, so the caller's time is the better one.
    const bool has_begun = stream.has_ended(before.fence.serial);
    const auto watch = [this, of, member, &stream, before, has_begun, after = stream.fence()] {
        stream.wait(before.fence);
        const seconds start = has_begun ? before.time : now();
        stream.wait(after);
        const seconds end = now();
        const std::lock_guard lock(mutex_);
        of->timing.busy[member] += end - start;
        of->timing.end = std::max(of->timing.end, end);
        longest_ = std::max(longest_, end - start);
        --of->unfinished;
        one_ended_.notify_all();
    };
    std::unique_lock lock(mutex_);
    serial_jobs& line = *lines_[member];
    const bool was_idle = line.add(watch, 0);
    ++of->unfinished;
    lock.unlock();
    if (was_idle) worker.in_background([self = shared_from_this(), &line] { line.work(); });
}

void loop_timer::close(sample& of, std::vector<double> shares) {
    const std::lock_guard lock(mutex_);
    of.timing.shares = std::move(shares);
    --of.unfinished;
    one_ended_.notify_all();
}

std::shared_ptr<const loop_timer::sample> loop_timer::take() {
    const std::lock_guard lock(mutex_);
    if (!has_one_to_take()) return nullptr;
    std::shared_ptr<const sample> oldest = std::move(samples_.front());
    samples_.pop_front();
    has_given_up_ = false;
    return oldest;
}

std::size_t loop_timer::outstanding() const {
    const std::lock_guard lock(mutex_);
    return samples_.size();
}

bool loop_timer::wait() {
    std::unique_lock lock(mutex_);
    const std::chrono::duration<seconds> patience(has_given_up_ ? 0 : 2 + 4 * longest_);
    has_given_up_ = !one_ended_.wait_for(lock, patience, [&] { return has_one_to_take(); });
    return !has_given_up_;
}

} // namespace yoke::detail
