#include "schedule/balancer.hpp"
#include "simulation.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <numeric>
#include <random>

namespace yoke::detail {
namespace {

enum class caller { queues, blocks };

/// A loop on invented workers and a simulated clock. At first worker 0 holds everything.
struct simulated_loop {
    std::vector<double> speeds; ///< in seconds of work a second
    std::vector<double> expected = speeds;
    std::vector<seconds> kernels{0.02}; ///< the work of each, in the order in which they alternate
    std::vector<double> costs = costs_of(workload::even, 1000);
    std::size_t bytes = 1 << 20;
    caller style = caller::queues;
    bool shares_cores = false; ///< whether the workers run one after another
    seconds cost_of_halos = 0; ///< for a launch on several workers, outside its kernels
    double noise = 0;          ///< by up to that part, a kernel takes longer
    std::mt19937 random{1};

    balancer shares{expected};
    std::vector<double> weights = {};
    std::deque<std::pair<std::uint64_t, launch_timing>> outstanding = {};
    seconds now = 0;
    seconds free_at = 0;
    std::size_t moves = 0;
    std::size_t timed = 0;
    std::optional<std::size_t> first_wait = {};

    launch_timing time_launch(std::vector<double> by, std::size_t kernel) const {
        by.resize(speeds.size());
        if (std::ranges::max(by) == 0) by[0] = 1;
        const double whole = std::accumulate(by.begin(), by.end(), 0.0);
        launch_timing launch{kernel, bytes};
        const auto size = static_cast<double>(costs.size());
        double so_far = 0;
        for (std::size_t worker = 0; worker < by.size(); ++worker) {
            const auto first = costs.begin() + std::lround(so_far / whole * size);
            const auto last = costs.begin() + std::lround((so_far += by[worker]) / whole * size);
            launch.shares.push_back(static_cast<double>(last - first) / size);
            launch.busy.push_back(kernels[kernel] * std::accumulate(first, last, 0.0) / size /
                                  speeds[worker]);
        }
        if (shares_cores) std::partial_sum(launch.busy.begin(), launch.busy.end(), launch.busy.begin());
        return launch;
    }

    seconds length_of(const launch_timing& launch) const {
        return std::ranges::max(launch.busy) + (std::ranges::max(launch.shares) < 1 ? cost_of_halos : 0);
    }

    void hear_of_what_has_ended() {
        for (; !outstanding.empty(); outstanding.pop_front()) {
            const auto& [round, launch] = outstanding.front();
            if (launch.end > now && !shares.proposal().empty()) break;
            if (launch.end > now && !shares.should_wait(outstanding.size())) break;
            if (launch.end > now && !first_wait) first_wait = shares.launches();
            now = std::max(now, launch.end);
            shares.record(round, launch);
        }
        if (!shares.proposal().empty()) shares.go_ahead(now);
    }

    void steps(std::size_t count) {
        for (std::size_t step = 0; step < count; ++step) {
            hear_of_what_has_ended();
            const std::size_t kernel = shares.launches() % kernels.size();
            const std::optional<std::uint64_t> round = shares.begin_launch(kernel, now);
            launch_timing launch = time_launch(shares.weights(), kernel);
            if (std::exchange(weights, shares.weights()) != weights) {
                now = std::max(now, free_at) + static_cast<double>(bytes) / 2e9;
                if (moves++ == 0) launch.busy.back() += 0.1; // a driver compiles
            }
            for (seconds& time : launch.busy) time *= 1 + noise * std::uniform_real_distribution<>()(random);
            launch.end = free_at = std::max(now, free_at) + length_of(launch);
            if (round) outstanding.emplace_back(*round, launch);
            timed += round ? 1 : 0;
            now = std::max(now, free_at - (style == caller::blocks ? 0 : 100 * length_of(launch)));
        }
    }

    /// Under the present weights, without noise.
    seconds time_of_a_launch() const { return length_of(time_launch(weights, 0)); }

    /// Under the best fixed weights, found by bisection on the time that each worker may take.
    seconds best_time() const {
        seconds low = 0;
        seconds high = kernels[0] / speeds[0];
        for (int round = 0; round < 30; ++round) {
            const seconds limit = (low + high) / 2;
            std::size_t next = 0;
            for (const double speed : speeds) {
                double room = limit * speed * static_cast<double>(costs.size()) / kernels[0];
                while (next < costs.size() && (room -= costs[next]) >= 0) ++next;
            }
            (next == costs.size() ? high : low) = limit;
        }
        return high;
    }

    double efficiency() const { return best_time() / time_of_a_launch(); }
};

/// 2 to 6 workers whose speeds span a factor of 4, and are expected to be up to three times more or less.
simulated_loop random_loop(std::uint32_t seed) {
    std::mt19937 random(seed);
    const auto up_to = [&](double factor) {
        return std::pow(factor, std::uniform_real_distribution<>()(random));
    };
    std::vector<double> speeds{1};
    std::vector<double> expected{1};
    for (std::size_t others = 1 + random() % 5; others > 0; --others) {
        speeds.push_back(1 / up_to(4));
        expected.push_back(speeds.back() * up_to(9) / 3);
    }
    return {.speeds = speeds,
            .expected = expected,
            .kernels = {0.01 * up_to(100)},
            .style = seed % 2 == 0 ? caller::queues : caller::blocks,
            .random = random};
}

TEST(balancer, reaches_95_percent_of_the_best_weights_in_20_steps_and_then_moves_no_more) {
    for (std::uint32_t seed = 0; seed < 100; ++seed) {
        simulated_loop loop = random_loop(seed);
        loop.steps(20);
        EXPECT_GE(loop.efficiency(), 0.95) << "seed " << seed;
        loop.steps(20);
        const std::size_t moves = loop.moves;
        loop.steps(300);
        EXPECT_EQ(loop.moves, moves) << "seed " << seed;
    }
}

TEST(balancer, follows_uneven_work) {
    for (std::uint32_t seed = 0; seed < 100; ++seed) {
        simulated_loop loop = random_loop(seed);
        loop.costs = costs_of(uneven_workloads[seed / 2 % 4], 1000, seed);
        loop.steps(200);
        EXPECT_GE(loop.efficiency(), 0.95) << "seed " << seed;
    }
}

TEST(balancer, noise_costs_little_speed_and_few_moves) {
    for (std::uint32_t seed = 0; seed < 40; ++seed) {
        simulated_loop loop = random_loop(seed);
        loop.noise = 0.1;
        loop.steps(100);
        EXPECT_GE(loop.efficiency(), 0.94) << "seed " << seed;
        loop.steps(900);
        EXPECT_GE(loop.efficiency(), 0.94) << "seed " << seed;
        EXPECT_LE(loop.moves, 20U) << "seed " << seed;
    }
}

TEST(balancer, kernels_that_alternate_get_one_set_of_shares) {
    for (std::uint32_t seed = 0; seed < 40; ++seed) {
        simulated_loop loop = random_loop(seed);
        loop.kernels.push_back(1e-5);
        if (seed % 4 < 2) loop.kernels.push_back(loop.kernels[0] / 3);
        loop.steps(20 * loop.kernels.size());
        EXPECT_GE(loop.efficiency(), 0.95) << "seed " << seed;
        loop.steps(300);
        EXPECT_LE(loop.moves, 3U) << "seed " << seed;
    }
}

TEST(balancer, a_light_kernel_is_never_moved_and_seldom_timed) {
    for (const caller style : {caller::queues, caller::blocks}) {
        simulated_loop loop{
            .speeds = {1, 1, 1}, .kernels = {50e-6}, .costs = std::vector(6, 1.0), .style = style};
        loop.steps(20'000);
        EXPECT_EQ(loop.moves, 0U);
        EXPECT_LE(loop.timed, 200U);
    }
}

TEST(balancer, large_arrays_move_only_once_the_loop_has_run_long_enough_to_repay_it) {
    // Moving half takes 0.25 s, and saves 0.01 s a launch.
    simulated_loop loop{.speeds = {1, 1}, .bytes = 1'000'000'000, .style = caller::blocks};
    loop.steps(100);
    EXPECT_EQ(loop.moves, 0U);
    loop.steps(200);
    EXPECT_GE(loop.efficiency(), 0.95);
}

TEST(balancer, goes_back_ever_more_rarely_when_company_is_no_faster) {
    for (const bool shares_cores : {true, false}) {
        simulated_loop loop{.speeds = {1, 1, 1},
                            .costs = std::vector(120, 1.0),
                            .style = caller::blocks,
                            .shares_cores = shares_cores,
                            .cost_of_halos = shares_cores ? 0.001 : 0.02};
        loop.steps(40);
        EXPECT_EQ(loop.weights, (std::vector{1.0, 0.0, 0.0}));
        EXPECT_TRUE(loop.shares.has_gone_back());
        const std::size_t moves_of_a_search = loop.moves;
        loop.steps(4960);
        EXPECT_GE(5000 * 0.02 / loop.free_at, 0.99);
        EXPECT_LE(loop.moves, 5 * moves_of_a_search);
    }
}

TEST(balancer, follows_a_worker_that_slows_down_and_recovers) {
    simulated_loop loop{.speeds = {1, 1}, .style = caller::blocks};
    for (const double speed : {1.0, 0.3, 0.001, 1.0}) {
        loop.speeds[1] = speed;
        loop.steps(speed == 1 ? 4000 : 400); // a costly trial is followed by a long pause
        EXPECT_GE(loop.efficiency(), 0.95) << speed;
    }
}

TEST(balancer, gathers_the_arrays_again_when_waiting_comes_to_outweigh_the_work) {
    simulated_loop loop{.speeds = {1, 1}, .style = caller::blocks, .cost_of_halos = 0.002};
    loop.steps(20);
    ASSERT_GT(loop.weights.at(1), 0);
    loop.kernels = {0.001};
    loop.steps(200);
    EXPECT_EQ(std::ranges::max(loop.weights), 1);
}

TEST(balancer, the_first_16_launches_never_wait) {
    simulated_loop loop{.speeds = {1, 1}};
    loop.steps(17);
    EXPECT_EQ(loop.first_wait, 16U);
    EXPECT_EQ(loop.moves, 1U);
}

TEST(balancer, an_excluded_worker_gets_nothing_from_then_on) {
    simulated_loop loop{.speeds = {1, 1, 1}, .style = caller::blocks};
    loop.steps(6);
    ASSERT_GT(loop.weights.at(1), 0);
    loop.shares.exclude(1);
    loop.steps(200);
    EXPECT_EQ(loop.weights[1], 0);
    EXPECT_NEAR(loop.time_of_a_launch(), 0.01, 0.0005);
}

} // namespace
} // namespace yoke::detail
