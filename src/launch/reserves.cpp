#include "launch/reserves.hpp"

#include "base/hash.hpp"
#include "discover/speed.hpp"
#include "launch/worker_profile.hpp"

namespace yoke::detail {

reserves::reserves(const launch_job& job, const launch_shape& shape, const team_builds& workers)
    : job_(job), shape_(shape), workers_(workers),
      key_(stable_hash(std::string(1, rate_class(shape.items())), state_of(job.code).hash)) {
    if (workers.size() == 1) return;
    held_.resize(workers.size());
    for (std::size_t member = 0; member < workers.size(); ++member) {
        worker_state& each = workers.worker(member);
        std::optional<track_record> known;
        if (each.has_started())
            each.rates().read([&](const rate_book& book) { known = book.launches_of(key_); });
        if (known && known->time > outlook_.earlier.time) outlook_.earlier = *known;
        held_[member] = workers.is_reserve(member) && !known && lent_at_hand(job, each) == 0;
    }
    for (std::size_t i = 0; i < job.arguments.size(); ++i)
        if (is_host_data(job[i])) outlook_.bytes_moved += static_cast<double>(held_bytes(job, i).size());
}

bool reserves::is_due(std::size_t worker, seconds elapsed, seconds time_left) const {
    const device_facts& device = workers_.worker(worker).facts();
    trial_outlook outlook = outlook_;
    outlook.speed = expected_speed(device) / expected_speed(likely_best(job_.workers));
    outlook.least_part = std::min(1.0, static_cast<double>(layers_that_fill(device, shape_)) /
                                           static_cast<double>(shape_.layers()));
    outlook.elapsed = elapsed;
    outlook.time_left = time_left;
    return is_trial_due(outlook);
}

void reserves::record(std::size_t worker, seconds whole_launch) const {
    workers_.worker(worker).rates().change([&](rate_book& book) {
        book.record_launch(key_, static_cast<double>(shape_.items()), whole_launch);
    });
}

} // namespace yoke::detail
