/// Finds the shares of arrays under which a loop of launches goes fastest.
#pragma once

#include "schedule/loop_timing.hpp"

#include <functional>
#include <optional>
#include <string>

namespace yoke::detail {

/// Like the scheduler it is passive and has no clock. It is told of every launch, asks for some to be timed,
/// and answers with weights.
///
/// Say that worker 0 of two like ones holds everything, and worker 1 is in truth half as fast.
///
///     watching    Launches take 12 ms. Equal shares promise 6, which would repay moving the data.
///     preparing   The caller builds the kernels on worker 1, and says when that is done.
///     searching   At 50 : 50 the workers are busy for 6 and 12 ms, so it goes on to 67 : 33, where both
///     need 8. resting     No more is to be gained. After a pause it watches again.
///
/// The workers' busy times say where to go, but only the time of whole launches says whether it was worth
/// going: workers may share cores, or wait for each other. If the search finds nothing faster than where it
/// began, the shares go back, and the pause grows.
class balancer {
public:
    /// `expected` has the workers' speeds as far as they are known beforehand, in any unit; one with 0 gets
    /// nothing. `tell` hears what is measured and decided.
    explicit balancer(std::vector<double> expected, std::function<void(const std::string&)> tell = {});

    /// Counts a launch that is about to be queued with `weights()`. If it is to be timed, returns the number
    /// to `record` it under.
    std::optional<std::uint64_t> begin_launch(std::uint64_t kind, seconds now);

    /// Timings must come in the order of their launches. One that failed has no shares, and begins a new
    /// round.
    void record(std::uint64_t round, const launch_timing& launch);

    /// Whether the next launch should wait for a timing, when that many have not been recorded. Otherwise a
    /// loop with no waits would be queued whole before anything was known. The first 16 never wait.
    bool should_wait(std::size_t outstanding) const;

    /// Empty until it has moved something; launches then run where the arrays are.
    const std::vector<double>& weights() const { return weights_; }

    /// The weights that it will try once `go_ahead` is called. Empty unless it is preparing.
    const std::vector<double>& proposal() const { return proposal_; }
    void go_ahead(seconds now);

    /// The worker cannot take part. What it had goes to the others.
    void exclude(std::size_t worker);

    /// Drops the weights and the proposal, for which there is no room.
    void give_up(seconds now);

    /// Whether the last search found nothing faster than where it began.
    bool has_gone_back() const { return has_gone_back_; }

    std::size_t launches() const { return launches_; }

private:
    enum class phase { watching, preparing, searching, resting };

    struct outlook {
        std::vector<double> shares;
        seconds gain = 0; ///< for each launch
        bool is_retreat = false;
    };

    struct search {
        seconds start = 0;
        int moves_left = 0;
        bool has_gained = false;
        loop_timing best;
        std::vector<double> last_shares;
        std::vector<double> last_advice; ///< the change that the busy times called for there
    };

    void enter(phase next);
    void rest(seconds from);
    void consider(seconds now);
    void go_on_searching(seconds now);
    void end_search(seconds now);
    void learn_speeds();
    std::optional<outlook> worthwhile_move(double least_gain) const;
    bool pays(const outlook& move) const;
    void move_toward(const std::vector<double>& shares);
    void report(const char* decision, const std::vector<double>& shares) const;

    std::vector<double> expected_;
    std::vector<double> speeds_; ///< the same, corrected by what was measured
    std::function<void(const std::string&)> tell_;
    std::vector<std::uint64_t> kinds_;
    std::size_t launches_ = 0;

    phase phase_ = phase::watching;
    std::uint64_t round_ = 0;  ///< grows whenever earlier timings cease to count
    std::size_t in_round_ = 0; ///< launches
    bool is_urgent_ = true;    ///< whether this round is worth waiting for
    loop_timing timing_;
    search search_;
    std::vector<double> proposal_;
    std::vector<double> weights_;

    seconds last_pause_ = 0; ///< what the last search that failed added to its rest
    seconds rests_until_ = 0;
    bool has_gone_back_ = false;
};

} // namespace yoke::detail
