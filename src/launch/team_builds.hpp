#pragma once

#include "launch/launch_shape.hpp"
#include "team/worker_state.hpp"
#include "yoke/launch/run_report.hpp"

namespace yoke::detail {

/// How many of a launch's arguments are lent data on the context of `worker`, which is pinned.
std::size_t lent_at_hand(const launch_job& job, worker_state& worker);

/// The places of a launch's workers in their team: first those on the contexts of its lent data, then by
/// weight, and then in the team's order, which for `team::all()` is best first.
std::vector<std::size_t> order_of_preference(const launch_job& job);

/// The device with the highest `expected_speed`, and whether another is expected to be far slower.
const device_facts& likely_best(const team& workers);
bool is_far_slower(const device_facts& device, const device_facts& best);

/// The workers of one launch while their kernels are being built. It pins them all, and keeps the reason for
/// each that was left out. Not for two threads at once.
class team_builds {
public:
    team_builds(const team& workers, const kernel& code, grid_cut cut);

    std::size_t size() const { return members_.size(); }
    grid_cut cut() const { return cut_; }
    worker_state& worker(std::size_t index) const { return *members_[index].pin; }

    /// Begins the worker's build, unless that has been done.
    void begin_on(std::size_t index, build_thread where);
    void begin_all();

    /// Whether the worker is far slower than the best, and has no weight.
    bool is_reserve(std::size_t index) const { return members_[index].is_reserve; }

    /// Begins the builds, and returns once one has succeeded. Reserves build only if no other worker can.
    void build_on_any();

    /// The same, but if the team's weights fix the shares it waits for all.
    void build_for_a_split();

    /// Whether the worker's build has ended and `take` has not been called for it.
    bool is_waiting(std::size_t index) const;

    /// Blocks until some worker `is_waiting`. Returns false at once if none ever will be.
    bool wait_for_any() const;
    void wait_for_all() const;

    /// Blocks until a build has succeeded, or all have ended.
    void wait_for_a_success() const;

    /// Waits for the worker's build and returns it. If it failed, leaves the worker out and returns null.
    loaded_kernel* take(std::size_t index);

    /// What keeps a build that `take` has returned alive.
    const std::shared_ptr<build_slot<loaded_kernel>>& slot_of(std::size_t index) const {
        return members_[index].build.slot;
    }

    /// The builds that have succeeded so far.
    std::vector<kernel_on_device> ready() const;
    std::vector<kernel_on_device> ready(std::span<const std::size_t> order) const;

    /// The same, for when there will be no more if there is none: then it throws the most telling reason.
    std::vector<kernel_on_device> ready_or_fail();

    /// How far a worker got before it was left out. The furthest has the most telling reason.
    enum class stage { starting, building, checking, running };
    void leave_out(std::size_t index, stage reached, std::exception_ptr reason);

    /// Throws the most telling reason, for when no worker is left.
    [[noreturn]] void fail_for_all() const;

    /// The worker's entry in a report. In place of `note` it says why the worker is absent, if it was left
    /// out or is not ready yet.
    run_report::share share_of(std::size_t index, std::size_t items, std::size_t chunks,
                               std::string note) const;

    /// Whether such a note says that the worker was left out.
    static bool tells_of_leaving(std::string_view note) { return note.starts_with("left "); }

    run_report::build_counts build_counts() const;

    /// For a caller that makes no report: the builds that it began count in the next launch's.
    void pass_on_build_counts() const;

private:
    struct member_build {
        worker_pin pin;
        bool is_reserve = false;
        build_claim<loaded_kernel> build;
        bool is_taken = false;
        stage reached = stage::starting;
        std::exception_ptr reason;

        bool has_kernel() const { return build.slot && build.slot->has_succeeded(); }
    };

    void build_without_reserves(void (team_builds::*wait)() const);
    bool have_all_ended() const;

    bool has_weights_;
    const kernel& code_;
    grid_cut cut_;
    std::vector<member_build> members_;
};

} // namespace yoke::detail
