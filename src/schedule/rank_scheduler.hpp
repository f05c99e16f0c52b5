#pragma once

#include "schedule/scheduler.hpp"

#include <deque>
#include <span>

namespace yoke::detail {

/// A rank runs one chunk and has the next ready, while the data of a third is on its way.
inline constexpr std::size_t chunks_per_rank = 3;

/// What the scheduler is told of a rank that has a device. Sizes are in layers of work-groups.
struct rank_profile {
    std::optional<pace> remembered;
    std::size_t fill = 1; ///< fewer would leave part of its team idle
    std::size_t most_chunk = std::numeric_limits<std::size_t>::max();
    std::size_t whole_bytes = 0; ///< of arguments with no split, which its devices take anew for each chunk
};

struct rank_chunk {
    std::size_t rank = 0;
    index_range layers;
};

/// The `scheduler` with the ranks of a cluster for workers.
///
/// All chunks pass through rank 0, so a decision must not take longer the more ranks there are. They are
/// dealt into sections of like strength, each with a scheduler that plans for an equal part of the layers
/// that are left. Whichever asks gets the next layers, so a faster section comes to do more.
class rank_scheduler {
public:
    /// `ranks` has nothing for each that has no device. With `weights`, the shares are fixed.
    rank_scheduler(std::size_t layers, std::span<const std::optional<rank_profile>> ranks,
                   std::span<const double> weights = {});

    /// Each returns the chunks to start now. Until all are done, some chunk is always under way.
    std::vector<rank_chunk> begin(seconds now);
    std::vector<rank_chunk> finish(const rank_chunk& chunk, seconds now);

    double part_done() const { return static_cast<double>(layers_done_) / static_cast<double>(layers_); }

    /// The rank's pace in this launch, in layers per second.
    std::optional<pace> measured(std::size_t rank) const;

private:
    struct section {
        scheduler plan;
        std::deque<std::size_t> idle; ///< its ranks that have no chunk, the longest unasked first
    };
    struct dealt_chunk {
        index_range layers;
        index_range groups; ///< as its section's scheduler knows it
    };
    struct rank_state {
        std::optional<std::size_t> section;
        std::size_t place = 0; ///< in its section
        std::vector<dealt_chunk> chunks;
        bool is_cold = false; ///< its next chunk may include the driver's last compiling
    };

    void form_sections(std::span<const std::optional<rank_profile>> ranks);
    void fix_shares(std::span<const double> weights);
    void offer(std::size_t rank, seconds now, std::vector<rank_chunk>& chunks);
    void offer_to_idle(section& among, std::size_t how_many, seconds now, std::vector<rank_chunk>& chunks);

    std::size_t layers_;
    bool has_fixed_shares_;
    std::size_t grain_; ///< the layers in each of a scheduler's groups
    std::size_t layers_dealt_ = 0;
    std::size_t layers_done_ = 0;
    std::vector<section> sections_;
    std::vector<rank_state> ranks_;
};

} // namespace yoke::detail
