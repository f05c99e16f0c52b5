#pragma once

#include "base/index_range.hpp"
#include "schedule/pace.hpp"

#include <optional>
#include <vector>

namespace yoke::detail {

/// A latency is an estimate, so at least this part of a chunk's time is taken to be work.
inline constexpr double least_working_part = 0.25;

/// Follows the chunks that one worker has in flight, and measures its rate in groups per second.
///
/// Chunks in flight together share the worker, so each is charged an equal part of the time that passes. The
/// charges add up to the time that the worker was busy, however its pipeline reorders them.
class worker_meter {
public:
    worker_meter() = default;
    worker_meter(std::optional<pace> remembered, seconds latency);

    void start(index_range chunk, seconds now);
    void finish(index_range chunk, seconds now);

    /// Forgets a chunk without measuring it.
    void drop(index_range chunk, seconds now);

    /// The chunks now in flight were held up by something that happens only once, so they are not measured.
    void disregard_chunks_in_flight();

    std::size_t chunks_in_flight() const { return in_flight_.size(); }
    double groups_in_flight() const;

    /// Whether `rate` and `cautious_rate` have anything to go by.
    bool has_rate() const { return remembered_ || recent_.time > 0; }

    /// Whether `rate` rests only on chunks so short that latency hides it. The worker may be far faster.
    bool is_still_probing() const { return !remembered_ && total_.time < latency_; }

    /// The best guess of the rate at this point of the launch.
    double rate() const;

    /// The same, but no more than its mean in earlier launches: this region may be an easy one.
    double typical_rate() const { return remembered_ ? std::min(rate(), remembered_->mean) : rate(); }

    /// A rate that the next chunk is unlikely to fall far below.
    double cautious_rate() const;

    /// The rate over the fastest region of this launch.
    double fastest() const { return std::max(fastest_, rate()); }

    /// The fastest region of this launch over the slowest; at least 1.
    double spread() const { return slowest_ ? fastest_ / *slowest_ : 1; }

    /// The groups in flight that are probably still to do.
    double backlog(seconds now) const;

    /// What this launch has shown, or nothing if no chunk was measured.
    std::optional<pace> measured() const;

private:
    struct running_chunk {
        index_range groups;
        seconds charged = 0;
        bool counts = true;
    };
    struct tally {
        double groups = 0;
        seconds time = 0;
    };

    void charge_until(seconds now);
    running_chunk take_out(index_range chunk, seconds now);

    std::optional<pace> remembered_;
    seconds latency_ = 0;
    std::vector<running_chunk> in_flight_;
    seconds charged_until_ = 0;
    tally total_;
    tally recent_; ///< older chunks fade from this one
    std::optional<double> slowest_;
    double fastest_ = 0;
};

} // namespace yoke::detail
