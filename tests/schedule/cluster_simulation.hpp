#pragma once

#include "schedule/rank_scheduler.hpp"

#include <vector>

namespace yoke::detail {

/// An invented cluster whose rank 0 holds the data. Rank 0 does one thing at a time: it decides, sends or
/// receives. Each rank, 0 too, runs one chunk at a time.
struct simulated_cluster {
    std::vector<double> speeds;    ///< by rank, in units of cost per second
    std::size_t fill = 4;          ///< the cores of a rank: a chunk takes as long as a multiple of this
    seconds message_latency = 0;   ///< one way
    seconds notice_delay = 0;      ///< until a sleeping rank sees a message
    double bytes_per_second = 1e9; ///< into and out of rank 0 together
    double bytes_per_layer = 0;    ///< each way
    seconds chunk_start = 0;       ///< what a launch on a rank's team costs however small it is

    /// What rank 0 takes to decide after each chunk; nothing for the time that this machine really takes.
    std::optional<seconds> decision;
};

struct simulated_cluster_launch {
    seconds duration = 0;
    double efficiency = 0; ///< the throughput over the sum of the ranks' speeds
    std::vector<rank_chunk> chunks;
};

/// Runs a first launch, with no rates remembered, whose layer `i` costs `costs[i]`, on a simulated clock.
simulated_cluster_launch simulate_cluster(const std::vector<double>& costs, const simulated_cluster& cluster);

/// Speeds that differ by up to a quarter from `mean`.
std::vector<double> uneven_speeds(std::size_t ranks, double mean);

} // namespace yoke::detail
