#pragma once

#include "launch/team_builds.hpp"
#include "schedule/trial.hpp"

namespace yoke::detail {

/// The workers of a launch by speed that are held back, as they are probably far slower than the best and
/// have never run a launch of its kind. They neither build nor get a chunk until `is_trial_due`.
class reserves {
public:
    reserves(const launch_job& job, const launch_shape& shape, const team_builds& workers);

    bool holds(std::size_t worker) const { return !held_.empty() && held_[worker]; }
    std::size_t count() const { return static_cast<std::size_t>(std::ranges::count(held_, true)); }

    /// Whether a worker that it holds should be tried, at that point of the launch.
    bool is_due(std::size_t worker, seconds elapsed, seconds time_left) const;

    /// Notes that the worker had a part in the launch, which took that long.
    void record(std::size_t worker, seconds whole_launch) const;

private:
    const launch_job& job_;
    const launch_shape& shape_;
    const team_builds& workers_;
    std::uint64_t key_; ///< of the kind of launch, whoever runs it and wherever its data is
    std::vector<bool> held_;
    trial_outlook outlook_;
};

} // namespace yoke::detail
