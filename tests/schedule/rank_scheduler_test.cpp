#include "cluster_simulation.hpp"
#include "simulation.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace yoke::detail {
namespace {

/// Ranks on a network that is no better than TCP on a loopback.
simulated_cluster cluster_of_speeds(std::vector<double> speeds) {
    return {.speeds = std::move(speeds),
            .message_latency = 20e-6,
            .notice_delay = 500e-6,
            .bytes_per_second = 1e9,
            .bytes_per_layer = 1024,
            .chunk_start = 100e-6,
            .decision = 5e-6};
}

/// Finishes the chunks in a random order, and returns them by their first layer.
std::vector<rank_chunk> chunks_in_any_order(rank_scheduler plan, std::mt19937& random) {
    std::vector<rank_chunk> running = plan.begin(0);
    std::vector<rank_chunk> done;
    for (seconds now = 0; !running.empty();) {
        std::swap(running[random() % running.size()], running.back());
        done.push_back(running.back());
        running.pop_back();
        now += 1e-4 * static_cast<double>(1 + random() % 100);
        for (const rank_chunk& next : plan.finish(done.back(), now)) running.push_back(next);
    }
    EXPECT_EQ(plan.part_done(), 1);
    std::ranges::sort(done, {}, [](const rank_chunk& chunk) { return chunk.layers.begin; });
    return done;
}

TEST(rank_scheduler, chunks_cover_the_launch_once_and_keep_to_each_ranks_limits) {
    std::mt19937 random(8);
    for (int trial = 0; trial < 60; ++trial) {
        const std::size_t layers = 1 + random() % (trial % 2 == 0 ? 20 : 9000);
        std::vector<std::optional<rank_profile>> ranks(1 + random() % (trial % 3 == 0 ? 80 : 5));
        std::vector<double> weights;
        for (std::optional<rank_profile>& rank : ranks) {
            if (&rank == &ranks.back() || random() % 4 != 0)
                rank = {.fill = 1 + random() % 9, .most_chunk = 5 + random() % 200};
            if (trial % 5 == 0) weights.push_back(rank ? static_cast<double>(1 + random() % 3) : 0);
        }
        std::size_t end = 0;
        std::size_t last_rank = 0;
        for (const rank_chunk& chunk : chunks_in_any_order({layers, ranks, weights}, random)) {
            ASSERT_EQ(chunk.layers.begin, end) << "trial " << trial;
            ASSERT_TRUE(ranks[chunk.rank] && !chunk.layers.empty());
            EXPECT_LE(chunk.layers.size(), ranks[chunk.rank]->most_chunk);
            EXPECT_TRUE(weights.empty() || chunk.rank >= last_rank) << "fixed shares are in rank order";
            end = chunk.layers.end;
            last_rank = chunk.rank;
        }
        EXPECT_EQ(end, layers) << "trial " << trial;
    }
}

TEST(rank_scheduler, sixty_four_ranks_reach_nine_tenths_of_their_speed) {
    const simulated_cluster cluster = cluster_of_speeds(uneven_speeds(64, 800));
    for (const workload shape : {workload::even, workload::ramp, workload::hump, workload::noise})
        EXPECT_GE(simulate_cluster(costs_of(shape, 64 * 1600), cluster).efficiency, 0.9)
            << "workload " << static_cast<int>(shape);
}

TEST(rank_scheduler, chunks_sized_on_an_easy_start_do_not_swallow_the_hard_part) {
    for (const std::size_t ranks : {2U, 4U, 8U}) {
        const simulated_cluster cluster = cluster_of_speeds(uneven_speeds(ranks, 4096));
        EXPECT_GE(simulate_cluster(costs_of(workload::hump, ranks * 4096), cluster).efficiency, 0.9) << ranks;
    }
}

TEST(rank_scheduler, a_few_fast_ranks_in_one_section_are_not_held_to_its_share) {
    std::vector<double> speeds(64, 400);
    for (std::size_t rank = 0; rank < 16; rank += 2) speeds[rank] = 4000;
    EXPECT_GE(simulate_cluster(costs_of(workload::even, 200000), cluster_of_speeds(speeds)).efficiency, 0.9);
}

} // namespace
} // namespace yoke::detail
