#include "schedule/lineup.hpp"
#include "schedule/shares.hpp"
#include "simulation.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace yoke::detail {
namespace {

/// 1 to 16 workers whose speeds span a factor of 1,000 and whose latencies span a factor of 100.
std::vector<simulated_worker> random_workers(std::mt19937& random) {
    const auto spread = [&](double least, double factor) {
        return least * std::pow(factor, std::uniform_real_distribution<>(0, 1)(random));
    };
    std::vector<simulated_worker> workers(1 + random() % 16);
    for (simulated_worker& worker : workers) {
        worker.speed = spread(100, 1000);
        worker.profile = {
            .latency = spread(10e-6, 100), .depth = 1 + random() % 4, .least_chunk = 1 + random() % 4};
    }
    return workers;
}

/// Wrong memories, late starts, set-up costs, small memories and refusals. The last worker never refuses.
void add_mishaps(std::vector<simulated_worker>& workers, std::mt19937& random) {
    for (simulated_worker& worker : workers) {
        const double guess = std::pow(10, random() % 8);
        if (random() % 2 == 0) worker.profile.remembered = pace{guess, guess / (1 + double(random() % 20))};
        if (random() % 3 == 0) worker.ready_at = 1e-4 * double(random() % 100);
        if (random() % 3 == 0) worker.profile.setup = 1e-4 * double(random() % 100);
        if (random() % 3 == 0) worker.profile.most_chunk = 1 + random() % 50;
        if (random() % 4 == 0 && &worker != &workers.back()) worker.refuses_after = random() % 5;
    }
}

testing::AssertionResult covers_each_group_once(const simulated_launch& launch, std::size_t groups) {
    std::vector<index_range> chunks;
    for (const auto& of_worker : launch.chunks)
        chunks.insert(chunks.end(), of_worker.begin(), of_worker.end());
    std::ranges::sort(chunks, {}, &index_range::begin);
    std::size_t next = 0;
    for (const index_range& chunk : chunks) {
        if (chunk.begin != next || chunk.empty())
            return testing::AssertionFailure() << "bad chunk at " << next;
        next = chunk.end;
    }
    if (next != groups || !launch.finished) return testing::AssertionFailure() << "stopped at " << next;
    return testing::AssertionSuccess();
}

TEST(scheduling, every_group_runs_once_despite_late_workers_refusals_and_wrong_memories) {
    for (std::uint32_t seed = 0; seed < 400; ++seed) {
        std::mt19937 random(seed);
        std::vector<simulated_worker> workers = random_workers(random);
        add_mishaps(workers, random);
        const std::size_t groups = random() % (seed % 2 == 0 ? 20 : 2000);
        const simulated_launch launch = simulate(costs_of(workload(seed % 5), groups, seed), workers);
        ASSERT_TRUE(covers_each_group_once(launch, groups)) << "seed " << seed;
        for (std::size_t worker = 0; worker < workers.size(); ++worker)
            for (const index_range& chunk : launch.chunks[worker])
                ASSERT_LE(chunk.size(), workers[worker].profile.most_chunk) << "seed " << seed;
    }
}

struct random_launch {
    std::mt19937 random;
    std::vector<simulated_worker> workers = random_workers(random);
    std::vector<double> costs;

    explicit random_launch(std::uint32_t seed)
        : random(seed), costs(costs_of(workload(seed % 5), 2000 + random() % 20000, seed)) {}

    seconds best_alone() const {
        seconds best = INFINITY;
        for (const simulated_worker& worker : workers)
            best = std::min(best, worker.profile.latency + double(costs.size()) / worker.speed);
        return best;
    }
};

TEST(scheduling, a_team_that_knows_its_rates_is_never_slower_than_its_best_worker) {
    for (std::uint32_t seed = 0; seed < 200; ++seed) {
        random_launch launch(seed);
        remember(simulate(launch.costs, launch.workers), launch.workers);
        EXPECT_GE(launch.best_alone() / simulate(launch.costs, launch.workers).duration, 0.97)
            << "seed " << seed;
    }
}

/// The time of the last of a few launches, each by the lineup that those before it speak for.
seconds settled_duration(const std::vector<double>& costs, std::vector<simulated_worker> workers) {
    remember(simulate(costs, workers), workers);
    rate_book book;
    seconds duration = 0;
    for (int launch = 0; launch < 6; ++launch) {
        std::vector<double> hoped;
        hoped.reserve(workers.size());
        for (const simulated_worker& each : workers)
            hoped.push_back(hoped_rate_alone(each.profile, costs.size()));
        const lineup ran = choose_lineup(book, 0, hoped);
        duration = simulate(costs, ran ? std::vector{workers[*ran]} : workers).duration;
        record_lineup(book, 0, workers.size(), ran, double(costs.size()) / duration);
    }
    return duration;
}

TEST(scheduling, a_team_that_uneven_work_misleads_gives_way_to_its_best_worker) {
    // Of the first 1,500 seeds, these give teams that are slower than their best worker.
    for (const std::uint32_t seed : {671U, 862U, 1058U, 1246U}) {
        const random_launch launch(seed);
        EXPECT_GE(launch.best_alone() / settled_duration(launch.costs, launch.workers), 0.97)
            << "seed " << seed;
    }
}

TEST(scheduling, uneven_work_keeps_95_percent_of_the_summed_throughput) {
    constexpr std::size_t groups = 65536;
    for (const std::vector<double>& speeds : {std::vector<double>(8, 1e4), {1e5, 1e4, 1e3}}) {
        for (const workload shape : uneven_workloads) {
            std::vector<simulated_worker> workers = workers_of_speeds(speeds);
            for (const char* launch_is : {"first", "second"}) {
                const simulated_launch launch = simulate(costs_of(shape, groups), workers);
                EXPECT_GE(efficiency(launch, groups, workers), 0.95)
                    << speeds.size() << " workers, workload " << int(shape) << ", " << launch_is << " launch";
                remember(launch, workers);
            }
        }
    }
}

TEST(scheduling, a_fast_worker_is_not_written_off_for_a_first_chunk_that_was_all_latency) {
    constexpr std::size_t groups = 1 << 20;
    std::vector<simulated_worker> workers{
        {4.6e7, {.latency = 60e-6, .depth = 3, .least_chunk = 528, .most_chunk = 16384}},
        {3.5e7, {.latency = 500e-6, .depth = 2, .least_chunk = 16}}};
    const std::vector<double> costs = costs_of(workload::even, groups);
    for (int round = 0; round < 3; ++round) {
        const simulated_launch launch = simulate(costs, workers);
        EXPECT_GE(groups / workers[0].speed / launch.duration, 1.25) << "launch " << round;
        remember(launch, workers);
    }
}

TEST(scheduling, a_slow_worker_gets_no_chunk_near_the_end) {
    scheduler plan(1000, 2);
    plan.join(0, {.remembered = pace{1000, 1000}});
    plan.join(1, {.remembered = pace{200, 200}, .least_chunk = 40});
    seconds now = 0;
    const std::optional<index_range> early = plan.next_chunk(1, now);
    ASSERT_TRUE(early);
    plan.finish(1, *early, now += 0.005 * double(early->size()));
    while (plan.groups_done() < 850) {
        const index_range chunk = plan.next_chunk(0, now).value();
        plan.finish(0, chunk, now += 0.001 * double(chunk.size()));
    }
    ASSERT_FALSE(plan.is_done());
    EXPECT_FALSE(plan.next_chunk(1, now)); // it needs 0.2 s, and the other at most 0.15 s
}

TEST(scheduling, a_tiny_launch_goes_whole_to_the_quickest_worker) {
    std::vector<simulated_worker> workers = workers_of_speeds({1e5, 2e5, 1e5});
    for (simulated_worker& worker : workers) worker.profile.remembered = pace{worker.speed, worker.speed};
    const simulated_launch launch = simulate(costs_of(workload::even, 4), workers);
    EXPECT_EQ(launch.chunks[1], (std::vector<index_range>{{0, 4}}));
}

TEST(scheduling, a_worker_that_is_not_ready_holds_nobody_up) {
    std::vector<simulated_worker> workers = workers_of_speeds({1e6, 1e4});
    workers[0].ready_at = 5;
    EXPECT_LT(simulate(costs_of(workload::even, 1000), workers).duration, 0.11);
}

TEST(scheduling, a_worker_whose_setup_outlasts_the_launch_gets_nothing) {
    std::vector<simulated_worker> workers = workers_of_speeds({1e6, 1e4});
    for (simulated_worker& worker : workers) worker.profile.remembered = pace{worker.speed, worker.speed};
    workers[0].profile.setup = 0.5;
    EXPECT_EQ(simulate(costs_of(workload::even, 1000), workers).groups_of(0), 0U);
}

/// A card that needs `alone` for a launch, and a CPU that is expected to have a hundredth of its speed.
struct card_and_cpu {
    static constexpr std::size_t groups = 20'000;

    seconds alone;
    double cpu_speed; ///< in truth, over the card's
    double bytes_moved = 0;
    track_record earlier = {};

    simulated_launch launch() {
        std::vector<simulated_worker> workers =
            workers_of_speeds({groups / alone, groups / alone * cpu_speed});
        workers[1].first_use = 0.1;
        workers[1].reserve = trial_outlook{0.01, 1.0 / groups, bytes_moved, earlier};
        simulated_launch result = simulate(costs_of(workload::even, groups), workers);
        earlier = {earlier.launches + 1, earlier.time + result.duration};
        return result;
    }

    std::size_t launch_until_the_cpu_is_tried() {
        while (launch().chunks[1].empty() && earlier.launches < 1000) {
        }
        return earlier.launches;
    }
};

TEST(trials, trying_a_far_slower_worker_costs_at_most_a_tenth_of_the_time_so_far) {
    for (const seconds alone : {0.01, 0.03, 0.09, 0.2, 0.5, 3.0}) {
        card_and_cpu team{alone, 0.01};
        const auto launches = static_cast<double>(team.launch_until_the_cpu_is_tried());
        EXPECT_LE(launches * alone, 1.2 + 3 * alone) << alone;
        EXPECT_GE(launches * alone / team.earlier.time, 0.9) << alone;
    }
}

TEST(trials, a_long_first_launch_finds_out_that_a_worker_is_faster_than_expected) {
    EXPECT_LT((card_and_cpu{4, 1}.launch().duration), 2.4);
}

TEST(trials, a_trial_comes_sooner_behind_a_full_bus_but_not_within_three_short_launches) {
    EXPECT_EQ((card_and_cpu{0.027, 0.4, 2e9}.launch_until_the_cpu_is_tried()), 9U);
}

TEST(scheduling, the_measured_pace_is_the_true_one_at_any_depth) {
    for (const std::size_t depth : {1U, 3U, 8U}) {
        std::vector<simulated_worker> workers = workers_of_speeds({5e4});
        workers[0].profile.depth = depth;
        EXPECT_NEAR(simulate(costs_of(workload::even, 20000), workers).measured[0].value().mean, 5e4, 1e3);
    }
}

TEST(scheduling, fixed_shares_hold_until_a_worker_retires) {
    scheduler plan(10, 2);
    plan.fix_shares({{{0, 7}}, {{7, 10}}});
    plan.join(0, {.most_chunk = 4});
    plan.join(1, {.least_chunk = 10});
    EXPECT_EQ(plan.next_chunk(1, 0), (index_range{7, 10}));
    plan.finish(1, {7, 10}, 0);
    EXPECT_EQ(plan.next_chunk(1, 0), std::nullopt);
    EXPECT_EQ(plan.next_chunk(0, 0), (index_range{0, 4}));
    plan.retire(0);
    EXPECT_EQ(plan.next_chunk(1, 0), (index_range{4, 7}));
}

TEST(scheduling, chunks_that_do_not_fit_are_halved_down_to_one_group) {
    scheduler plan(4, 1);
    plan.join(0, {.least_chunk = 4});
    for (const std::size_t size : {4U, 2U, 1U}) {
        const index_range chunk = plan.next_chunk(0, 0).value();
        EXPECT_EQ(chunk, (index_range{0, size}));
        EXPECT_EQ(plan.shrink(0, chunk), size > 1);
        plan.give_back(0, chunk, 0);
    }
}

TEST(shares, follow_the_weights_and_cover_everything) {
    using ranges = std::vector<index_range>;
    EXPECT_EQ(shares_by_weight(8, std::vector{1.0, 2.0, 1.0}), (ranges{{0, 2}, {2, 6}, {6, 8}}));
    EXPECT_EQ(shares_by_weight(2, std::vector{1.0, 1.0, 1.0}), (ranges{{0, 1}, {1, 1}, {1, 2}}));
    EXPECT_EQ(shares_by_weight(5, std::vector{0.0, 1e308, 1e308, 0.0}),
              (ranges{{0, 0}, {0, 3}, {3, 5}, {5, 5}}));
}

} // namespace
} // namespace yoke::detail
