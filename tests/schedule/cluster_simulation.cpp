#include "cluster_simulation.hpp"

#include "base/sizes.hpp"

#include <chrono>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

namespace yoke::detail {
namespace {

/// The collective calls of one `mpi::run`, each taken as a tree of messages up and down.
constexpr double collectives_per_launch = 12;

class cluster_simulator {
public:
    cluster_simulator(const std::vector<double>& costs, const simulated_cluster& cluster)
        : cluster_(cluster), cost_before_(costs.size() + 1), free_at_(cluster.speeds.size()),
          plan_(costs.size(), std::vector<std::optional<rank_profile>>(free_at_.size(),
                                                                       rank_profile{.fill = cluster.fill})) {
        std::partial_sum(costs.begin(), costs.end(), cost_before_.begin() + 1);
    }

    simulated_cluster_launch run() {
        deal([&] { return plan_.begin(now_); });
        while (!answers_.empty()) {
            const auto answer = answers_.extract(answers_.begin());
            now_ = std::max(now_, answer.key()) + transfer_time(answer.mapped());
            deal([&] { return plan_.finish(answer.mapped(), now_); });
        }
        const double tree_depth = std::ceil(std::log2(static_cast<double>(free_at_.size())));
        launch_.duration = now_ + collectives_per_launch * 2 * tree_depth * cluster_.message_latency;
        launch_.efficiency = cost_before_.back() / launch_.duration /
                             std::accumulate(cluster_.speeds.begin(), cluster_.speeds.end(), 0.0);
        return launch_;
    }

private:
    /// Rank 0 is taken to be busy for all of a message's latency.
    seconds transfer_time(const rank_chunk& chunk) const {
        if (chunk.rank == 0) return 0;
        return cluster_.message_latency + static_cast<double>(chunk.layers.size()) *
                                              cluster_.bytes_per_layer / cluster_.bytes_per_second;
    }

    template <class Decide>
    void deal(const Decide& decide) {
        const auto start = std::chrono::steady_clock::now();
        const std::vector<rank_chunk> chunks = decide();
        now_ += cluster_.decision.value_or(
            std::chrono::duration<seconds>(std::chrono::steady_clock::now() - start).count());
        for (const rank_chunk& chunk : chunks) {
            now_ += transfer_time(chunk);
            const seconds delay = chunk.rank == 0 ? 0 : cluster_.notice_delay;
            const double waste = static_cast<double>(round_up(chunk.layers.size(), cluster_.fill)) /
                                 static_cast<double>(chunk.layers.size());
            const double cost = waste * (cost_before_[chunk.layers.end] - cost_before_[chunk.layers.begin]);
            seconds& end = free_at_[chunk.rank];
            end = std::max(end, now_ + delay) + cluster_.chunk_start + cost / cluster_.speeds[chunk.rank];
            answers_.emplace(end + delay, chunk);
            launch_.chunks.push_back(chunk);
        }
    }

    const simulated_cluster& cluster_;
    std::vector<double> cost_before_;
    std::vector<seconds> free_at_;
    rank_scheduler plan_;
    std::multimap<seconds, rank_chunk> answers_;
    seconds now_ = 0;
    simulated_cluster_launch launch_;
};

} // namespace

simulated_cluster_launch simulate_cluster(const std::vector<double>& costs,
                                          const simulated_cluster& cluster) {
    return cluster_simulator(costs, cluster).run();
}

std::vector<double> uneven_speeds(std::size_t ranks, double mean) {
    std::mt19937 random(8);
    std::vector<double> speeds(ranks);
    for (double& speed : speeds) speed = mean * (0.75 + static_cast<double>(random() % 101) / 200);
    return speeds;
}

} // namespace yoke::detail
