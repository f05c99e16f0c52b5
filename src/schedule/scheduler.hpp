#pragma once

#include "base/index_range.hpp"
#include "schedule/pace.hpp"
#include "schedule/worker_meter.hpp"

#include <limits>
#include <optional>
#include <vector>

namespace yoke::detail {

/// A modest rate for uploading whole inputs, in bytes per second.
inline constexpr double assumed_upload_rate = 10e9;

/// What the scheduler is told of a worker. Sizes are in work-groups.
struct worker_profile {
    std::optional<pace> remembered;
    seconds latency = 0;         ///< what a chunk costs however small it is
    seconds setup = 0;           ///< what its first chunk costs on top, such as uploading whole inputs
    std::size_t depth = 1;       ///< chunks in flight at once, to overlap upload, kernel and download
    std::size_t least_chunk = 1; ///< fewer would leave part of the device idle
    std::size_t most_chunk = std::numeric_limits<std::size_t>::max();
};

/// Decides who runs which work-groups of one launch. It is passive and has no clock: after every event, the
/// caller offers each worker `next_chunk` until none takes one. While a worker is left and groups remain,
/// some chunk is then always in flight. Chunks are whole groups, never overlap, and together cover the
/// launch.
class scheduler {
public:
    scheduler(std::size_t groups, std::size_t workers);

    /// Replaces sharing by speed with fixed shares: each worker's list is run by that worker, in order, and
    /// no chunk spans two entries. Together the lists cover the launch. Call this first.
    void fix_shares(const std::vector<std::vector<index_range>>& shares);

    /// For schedulers that share a launch: makes it longer or shorter, so that just `groups` are still to be
    /// handed out. Not with fixed shares, or after `give_back`.
    void reopen(std::size_t groups);

    /// The worker is ready for chunks.
    void join(std::size_t worker, const worker_profile& profile);

    /// The worker takes no more chunks. What is left of its fixed share goes to the others.
    void retire(std::size_t worker);

    /// The next chunk for `worker`, or nothing if its pipeline is full or the others would be done before it
    /// finished.
    std::optional<index_range> next_chunk(std::size_t worker, seconds now);

    void finish(std::size_t worker, index_range chunk, seconds now);

    /// The chunk never started, and is to be handed out again.
    void give_back(std::size_t worker, index_range chunk, seconds now);

    /// `chunk` did not fit in the worker's memory: it gets smaller ones from now on, or else fewer at once.
    /// Returns false if neither is possible.
    bool shrink(std::size_t worker, index_range chunk);

    /// See `worker_meter::disregard_chunks_in_flight`.
    void disregard_chunks_in_flight(std::size_t worker) {
        workers_[worker].meter.disregard_chunks_in_flight();
    }

    std::size_t most_chunk(std::size_t worker) const { return workers_[worker].profile.most_chunk; }
    std::size_t groups_done() const { return done_; }
    bool is_done() const { return done_ == groups_; }
    bool is_idle() const { return in_flight_ == 0; }
    bool is_near_the_end() const { return done_ >= groups_ - groups_ / 8; }

    /// How long the workers will probably need to finish; 0 until the rate of one is known.
    seconds time_left(seconds now) const;

    /// The worker's pace in this launch, in groups per second.
    std::optional<pace> measured(std::size_t worker) const;

private:
    /// Ranges of groups that wait to be handed out, the next one last.
    using backlog = std::vector<index_range>;

    struct member {
        worker_profile profile;
        worker_meter meter;
        backlog fixed_share;
        std::size_t groups_done = 0;
        std::size_t largest_done = 0;
        bool active = false;
        bool has_started = false;

        bool is_measured_rival_of(const member& other) const {
            return this != &other && active && meter.has_rate();
        }
        seconds delay() const { return profile.latency + (has_started ? 0 : profile.setup); }
        seconds time_until_free(seconds now) const;
        seconds time_to_finish(double groups, seconds now) const;
    };

    double groups_for(const member& taker, double open, seconds now) const;
    double safe_size(const member& taker, double open, seconds now) const;
    double rate_of_rivals(const member& taker) const;
    const member& fastest() const;
    bool dwarfs_the_rest(const member& leader) const;
    double preferred_size(const member& taker, double open, seconds now) const;
    seconds time_for_all(double open, const member* without, seconds now) const;
    bool is_first_to_finish(const member& taker, double groups, seconds now) const;

    std::size_t groups_;
    std::size_t done_ = 0;
    std::size_t in_flight_ = 0;
    backlog open_;
    std::vector<member> workers_;
};

} // namespace yoke::detail
