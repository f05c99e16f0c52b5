/// The state that arrays share when they meet in launches on a team with no weights.
#pragma once

#include "launch/launch_job.hpp"
#include "launch/loop_timer.hpp"
#include "schedule/balancer.hpp"

#include <future>

namespace yoke::detail {

/// A `balancer`, with the timings and builds that it asks for. It keeps no worker in use. For any thread.
class loop_balance {
public:
    explicit loop_balance(const launch_job& first);

    struct orders {
        std::vector<double> weights; ///< empty for a launch that is to run where its arrays are
        std::shared_ptr<loop_timer::sample> sample; ///< if it is to be timed
    };

    /// Comes before each launch. It may wait for the timing of an earlier one.
    orders begin_launch(const launch_job& job);

    loop_timer& timer() const { return *timer_; }

    /// Notes the form of its kernel that a timed launch ran.
    void note_kernel(const launch_job& asked, const kernel& launched);

    /// The worker takes no more part in these launches, and reports give `note` as the reason.
    void exclude(std::size_t member, std::string note);

    /// There was no room for the arrays under the present weights.
    void give_up();

    /// Why the worker has no share, if more is known than that one is not expected to pay.
    std::string note_for(std::size_t member) const;

    std::size_t launches() const;

private:
    struct timed_kernel {
        kernel code;
        grid_cut cut;
        bool came_again = false;
    };

    void hear_of_timings();
    void prepare_workers(const launch_job& job);
    void prepare_in_background(const launch_job& job, std::size_t member);

    const std::shared_ptr<loop_timer> timer_;
    mutable std::mutex mutex_;
    balancer shares_;
    std::vector<std::string> notes_;    ///< by worker; empty unless it is excluded
    std::vector<timed_kernel> kernels_; ///< of this round
    std::uint64_t round_ = 0;
    std::map<std::size_t, std::future<std::string>>
        preparations_; ///< each gives its worker's obstacle, if any
};

} // namespace yoke::detail
