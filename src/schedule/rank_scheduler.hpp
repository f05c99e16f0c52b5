#pragma once

#include "schedule/scheduler.hpp"

#include <span>

namespace yoke::detail {

/// A rank runs one chunk while the data of the next is on its way.
inline constexpr std::size_t chunks_per_rank = 2;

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

/// The `scheduler` with the ranks of a cluster for workers. All chunks pass through one rank, so it asks
/// only a few ranks after each event, and makes chunks longer the more ranks there are.
class rank_scheduler {
public:
    /// `ranks` has nothing for each that has no device. With `weights`, the shares are fixed.
    rank_scheduler(std::size_t layers, std::span<const std::optional<rank_profile>> ranks,
                   std::span<const double> weights = {});

    /// Each returns the chunks to start now. Until all are done, some chunk is always under way.
    std::vector<rank_chunk> begin(seconds now);
    std::vector<rank_chunk> finish(const rank_chunk& chunk, seconds now);

    double part_done() const {
        return static_cast<double>(plan_.groups_done()) / static_cast<double>(layers_);
    }
    std::optional<pace> measured(std::size_t rank) const { return plan_.measured(rank); }

private:
    /// Returns whether the rank took one.
    bool offer(std::size_t rank, seconds now, std::vector<rank_chunk>& chunks);
    void offer_to_all(seconds now, std::vector<rank_chunk>& chunks);

    std::size_t layers_;
    scheduler plan_;
    std::vector<bool> is_cold_; ///< by rank: its next chunk may include the driver's last compiling
    std::size_t next_asked_ = 0;
};

} // namespace yoke::detail
