#include "yoke/execute/task_pool.hpp"

#include "base/fail.hpp"
#include "execute/task_queue.hpp"
#include "os/process_exit.hpp"
#include "yoke/execute/per_worker.hpp"

#include <algorithm>
#include <cmath>

namespace yoke {
namespace {

void refuse_inside_task(const detail::task_queue& queue, const char* call) {
    if (queue.is_served_by_this_thread())
        detail::fail<argument_error>("{} inside a task of the same pool would wait for itself: use submit",
                                     call);
}

} // namespace

task_pool::task_pool(const team& workers) : queue_(detail::task_queue::make(workers)) {}

task_pool::~task_pool() {
    if (detail::is_forked_child()) return;
    // A task may be the pool's last owner. The queue then lives on until the other tasks are done.
    if (!queue_->is_served_by_this_thread()) queue_->wait_for_all();
}

const team& task_pool::workers() const noexcept {
    return queue_->workers();
}

void task_pool::wait() const {
    detail::refuse_in_forked_child();
    refuse_inside_task(*queue_, "wait");
    queue_->wait_for_all();
}

void task_pool::enqueue(std::vector<task_pointer> tasks) {
    queue_->add(std::move(tasks));
}

void task_pool::run_batch(std::vector<task_pointer> tasks, std::chrono::duration<double> timeout) {
    refuse_inside_task(*queue_, "invoke_all");
    if (std::isnan(timeout.count()))
        detail::fail<argument_error>("the timeout of invoke_all is not a number");
    queue_->wait_or_cancel(queue_->add(std::move(tasks)), timeout);
}

std::size_t detail::position_in(const team& workers, const worker& member) {
    const worker* const found = std::ranges::find(workers, member);
    if (found == workers.end())
        fail<argument_error>("worker {} ('{}') is not in this team of {}", member.id(), member.name(),
                             workers.size());
    return static_cast<std::size_t>(found - workers.begin());
}

} // namespace yoke
