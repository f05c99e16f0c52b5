#pragma once

#include "launch/lineup_choice.hpp"
#include "launch/participant.hpp"
#include "launch/proved_cuts.hpp"
#include "launch/reserves.hpp"

#include <chrono>
#include <condition_variable>
#include <list>

namespace yoke::detail {

/// Why a worker has nothing to do in a launch whose shares were settled beforehand.
inline const char* empty_share_note(const team& workers) {
    return workers.weights().empty() ? "holds none of the data, and moving some there is not expected to pay"
                                     : "its fixed share is empty";
}

/// Those of the team's weights; none if it has no weights.
fixed_shares shares_for(const team& workers, const launch_shape& shape);

/// Runs a launch to its end: admits workers as they become ready, and hands each chunk that the scheduler
/// gives out to a thread. The calling thread takes the first, so a launch of one chunk wakes no other, unless
/// it has progress to report.
class dispatcher {
public:
    /// In `whole` mode the first worker that can takes the launch, in the `order_of_preference` after any
    /// that has a share. Otherwise `shares` says who runs what, or if it is empty, speed does.
    dispatcher(const launch_job& job, const launch_shape& shape, launch_mode mode, const fixed_shares& shares,
               team_builds& workers, planned_launch& on_devices);

    /// Returns, or throws, only when no command of the launch is left running.
    std::vector<run_report::share> run();

    /// Why some cut that the scheduler wanted could not be made; empty if all were.
    const std::string& obstacle() const { return cuts_.obstacle(); }

private:
    struct member {
        std::unique_ptr<participant> chunk_runner;
        worker_settings settings;
        bool has_a_share = false;
        bool is_active = false;
        bool was_tried = false;
        bool stands_aside = false; ///< it could take part, but another runs the launch alone
        std::size_t items_done = 0;
        std::size_t chunks_done = 0;
        std::optional<seconds> first_start;
        seconds last_end = 0;
    };
    struct task {
        std::size_t worker = 0;
        index_range scheduled; ///< which the order has, as far as the launch can be cut there
        chunk_order order;
    };

    bool is_shared_by_speed() const { return mode_ == launch_mode::split && !has_fixed_shares_; }
    bool is_held_back(std::size_t worker) const {
        return reserves_ && reserves_->holds(worker) && !members_[worker].was_tried;
    }
    void wait_for_helpers(std::unique_lock<std::mutex>& lock);
    void begin_builds();
    void admit_those_ready();
    void admit(std::size_t worker);
    void activate(std::size_t worker, company setting);
    bool admit_another();
    void choose_lineup();
    std::size_t cores_to_spare(std::size_t worker) const;
    std::optional<task> next_task(std::size_t worker);
    std::optional<task> hand_out_chunks(std::size_t preferred_worker);
    void post(const task& job);
    void work_from(std::optional<task> next, std::unique_lock<std::mutex>& lock) noexcept;
    void report_while_helpers_work(std::unique_lock<std::mutex>& lock) noexcept;
    void run_task(const task& job, std::unique_lock<std::mutex>& lock);
    void take_refusal(const task& job, const work_refused& refusal);
    void remember_rates() const;
    std::vector<run_report::share> shares_done() const;
    seconds now() const;

    const launch_job& job_;
    const launch_shape& shape_;
    const launch_mode mode_;
    const bool has_fixed_shares_;
    team_builds& workers_;
    planned_launch& on_devices_;
    const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();

    std::mutex mutex_;
    std::condition_variable helper_ended_;
    scheduler plan_;
    proved_cuts cuts_;
    std::vector<member> members_;

    std::optional<reserves> reserves_; ///< if it is shared by speed, and not empty
    std::optional<lineup_choice> lineup_;
    seconds lineup_start_ = 0;
    bool is_typical_ = true; ///< whether the next launch of its kind can be expected to take as long
    std::size_t busy_helpers_ = 0;
    std::list<double> unreported_; ///< fractions done; no chunk is handed out while there is one
    std::exception_ptr failure_;
};

} // namespace yoke::detail
