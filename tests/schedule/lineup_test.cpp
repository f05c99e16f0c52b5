#include "schedule/lineup.hpp"

#include <gtest/gtest.h>

#include <map>

namespace yoke::detail {
namespace {

using launch_counts = std::map<lineup, int>;

/// A team of two whose lineups go at set rates.
struct rehearsal {
    double together;
    std::vector<double> alone;
    std::vector<double> hoped;
    rate_book book{};

    launch_counts launch(int times) {
        launch_counts counts;
        for (int i = 0; i < times; ++i) {
            const lineup ran = choose_lineup(book, 7, hoped);
            record_lineup(book, 7, 2, ran, ran ? alone[*ran] : together);
            ++counts[ran];
        }
        return counts;
    }
};

TEST(lineups, a_worker_that_is_faster_alone_gets_nearly_all_launches) {
    rehearsal team{.together = 100, .alone = {104, 155}, .hoped = {117, 147}};
    EXPECT_EQ(team.launch(500), (launch_counts{{std::nullopt, 3}, {1, 497}}));
}

TEST(lineups, a_hope_that_fails_costs_few_launches_and_no_hope_costs_none) {
    rehearsal team{.together = 130, .alone = {100, 85}, .hoped = {135, 90}};
    EXPECT_EQ(team.launch(500), (launch_counts{{std::nullopt, 497}, {0, 3}}));
}

TEST(lineups, a_team_that_lost_by_bad_luck_comes_back_soon_each_time) {
    rehearsal team{.together = 130, .alone = {100, 1}, .hoped = {135, 0}};
    for (int round = 0; round < 4; ++round) {
        team.launch(20);
        record_lineup(team.book, 7, 2, std::nullopt, 1);
        EXPECT_EQ(team.launch(8)[0], 8) << "round " << round;
        EXPECT_GE(team.launch(8)[std::nullopt], 7) << "round " << round;
    }
}

TEST(lineups, a_trial_that_is_never_measured_ends) {
    rate_book book;
    const std::vector<double> hoped{150, 0};
    record_lineup(book, 7, 2, std::nullopt, 100);
    int trials = 0;
    for (; choose_lineup(book, 7, hoped) && trials < 99; ++trials) record_lineup(book, 7, 2, 0, std::nullopt);
    EXPECT_EQ(trials, 8);
}

TEST(lineups, hope_counts_the_cores_that_a_worker_had_to_spare_and_its_latency) {
    EXPECT_EQ(hoped_rate_alone({}, 600), 0);
    EXPECT_DOUBLE_EQ(hoped_rate_alone({.remembered = pace{100, 100}}, 600, 0.25), 600);
    EXPECT_DOUBLE_EQ(hoped_rate_alone({.remembered = pace{100, 100}, .latency = 1}, 600, 0.25), 300);
}

} // namespace
} // namespace yoke::detail
