#include "trace/device_clock.hpp"

#include <gtest/gtest.h>

#include <random>

namespace yoke::detail {
namespace {

TEST(device_clock, keeps_a_commands_delay_and_length_whatever_the_drivers_epoch) {
    for (const std::uint64_t epoch :
         {std::uint64_t{5000}, std::uint64_t{1} << 61U, ~std::uint64_t{0} - 9000}) {
        device_clock clock;
        EXPECT_EQ(clock.translate({epoch, epoch + 200, epoch + 700}, {1000, 5000}), (host_times{1200, 1700}));
    }
}

TEST(device_clock, refuses_times_that_cannot_be_true) {
    device_clock clock;
    const host_times bounds{1'000'000, 2'000'000};
    EXPECT_FALSE(clock.translate({0, 2, 3}, bounds));
    EXPECT_FALSE(clock.translate({0, 0, 0}, bounds));
    EXPECT_FALSE(clock.translate({5000, 7000, 6000}, bounds));
    EXPECT_FALSE(clock.translate({5000, 5000, 9'000'000}, bounds));
    EXPECT_FALSE(clock.translate({5000, 9'000'000, 9'000'001}, bounds));
}

TEST(device_clock, follows_a_drifting_clock_though_the_host_is_held_up_before_some_enqueues) {
    for (const double pace : {0.9997, 1.0, 1.0003}) {
        std::mt19937 random(7);
        device_clock clock;
        const auto on_device = [&](trace_time time) {
            return static_cast<std::uint64_t>(1e12 + pace * static_cast<double>(time));
        };
        for (trace_time queued = 10'000'000; queued < 10'000'000'000; queued += 10'000'000) {
            const trace_time held_up = queued % 30'000'000 == 0 ? 3'000'000 : 1000;
            const trace_time start = queued + static_cast<trace_time>(random() % 100'000);
            const trace_time end = start + 500'000;
            const auto found =
                clock.translate({on_device(queued), on_device(start), on_device(end)},
                                {queued - held_up, end + static_cast<trace_time>(random() % 1'000'000)});
            ASSERT_TRUE(found);
            ASSERT_LT(std::abs(found->start - start), 10'000)
                << "at " << queued << " with a pace of " << pace;
            ASSERT_LT(std::abs(found->end - end), 10'000);
        }
    }
}

} // namespace
} // namespace yoke::detail
