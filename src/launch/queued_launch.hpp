#pragma once

#include "launch/dispatcher.hpp"
#include "launch/planned_launch.hpp"

namespace yoke::detail {

/// Puts all of a launch on the workers' streams, from the calling thread and without waiting for any of it.
/// All its data is on devices.
class queued_launch {
public:
    /// `shares` says who runs what. If it is empty, the first worker that can takes all, in the
    /// `order_of_preference`. That worker also takes what another cannot or will not.
    queued_launch(const launch_job& job, const launch_shape& shape, launch_mode mode,
                  const fixed_shares& shares, team_builds& workers, planned_launch& data);

    /// If it throws, none of its commands is left running.
    void queue();

    std::vector<run_report::share> shares_taken() const;

    /// The call, if the launch was one kernel and went as asked.
    const kernel_call* only_call() const;

private:
    struct member {
        std::optional<kernel_call> call;
        bool was_tried = false;
        bool is_able = false;
    };

    bool admit(std::size_t worker);
    std::size_t first_able();
    void queue_until_accepted();
    void drop_launched();

    const launch_job& job_;
    const launch_shape& shape_;
    launch_mode mode_;
    team_builds& workers_;
    planned_launch& data_;
    std::vector<member> members_;
    std::vector<worker_share> left_;
};

} // namespace yoke::detail
