// The portable GPU kernels under Oclgrind, which reports data races, stray accesses and divergent barriers.
#include "algorithm/kernel_forms.hpp"
#include "support/child_process.hpp"
#include "support/expect.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <numeric>
#include <thread>

namespace {

using yoke::array;
using yoke::test::holds;
using yoke::test::run_child;
using words = std::vector<std::uint32_t>;

/// Runs the current test again under Oclgrind, and expects its report to mention `fault`, or else to be
/// empty. Like NVIDIA's, its compiler adds a count of warnings in spite of -w. Returns false in that run.
bool ran_under_oclgrind(const char* fault = nullptr) {
    if (std::getenv("YOKE_TEST_UNDER_OCLGRIND") != nullptr) return false;
    [&] {
        if (run_child({"/bin/sh", "-c", "command -v oclgrind"}).status != 0)
            GTEST_SKIP() << "Oclgrind is not installed";
        const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
        const auto child = run_child(
            {"/usr/bin/env", "oclgrind", "--data-races", "--uniform-writes", "--max-errors", "3",
             std::filesystem::read_symlink("/proc/self/exe"),
             std::string("--gtest_filter=") + test.test_suite_name() + "." + test.name()},
            {"YOKE_TEST_UNDER_OCLGRIND=1", "YOKE_DEVICES=oclgrind", "YOKE_KERNELS=portable",
             "YOKE_SELF_TEST=off", "YOKE_CACHE=off", "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0",
             std::string("YOKE_TUNING=") + yoke::test::small_tiles + ",reduce.warps=2"});
        EXPECT_EQ(child.status, 0) << child.out;
        EXPECT_TRUE(yoke::test::mentions(child.out, {"PASSED  ] 1 test"}));
        if (fault == nullptr)
            EXPECT_EQ(child.err, "");
        else
            EXPECT_TRUE(yoke::test::mentions(child.err, {fault}));
    }();
    return true;
}

/// Two tiles and a bit, with many repeats.
words input() {
    std::mt19937_64 random(4);
    return yoke::test::some_values<std::uint32_t>(1203, yoke::test::spread::skewed, random);
}

words in_order(words values) {
    std::sort(values.begin(), values.end());
    return values;
}

TEST(oclgrind, sees_a_planted_race) {
    if (ran_under_oclgrind("data race")) return;
    const yoke::kernel racy(
        yoke::source::from_string("kernel void racy(global int* x) { *x = get_global_id(0); }"), "racy");
    std::vector<int> x(1);
    yoke::run(yoke::team::all(), racy, yoke::grid(2), yoke::out(x));
}

TEST(oclgrind, runs_split_launches_from_several_threads) {
    if (ran_under_oclgrind()) return;
    const yoke::kernel twice(
        yoke::source::from_string("kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }"), "twice");
    const auto launch = [&] {
        std::vector<int> x(20'000, 21);
        yoke::run(yoke::team::all(), twice, yoke::grid(x.size()).local(8), yoke::inout(x).split());
        EXPECT_EQ(x, std::vector(x.size(), 42));
    };
    const std::jthread other(launch);
    launch();
}

void check_reductions_scans_and_selections() {
    words host = input();
    array<std::uint32_t> x(host);
    EXPECT_EQ(yoke::sum(x), std::accumulate(host.begin(), host.end(), std::uint64_t{0}));
    words sums(host.size());
    std::partial_sum(host.begin(), host.end(), sums.begin());
    EXPECT_TRUE(holds(yoke::inclusive_scan(x), sums));
    EXPECT_TRUE(holds(yoke::copy_if(x, x >= 0U), host));
    yoke::partition(x, x & 1U);
    std::stable_partition(host.begin(), host.end(), [](std::uint32_t value) { return value % 2 == 1; });
    EXPECT_TRUE(holds(x, host));
    yoke::unique(x);
    host.erase(std::unique(host.begin(), host.end()), host.end());
    EXPECT_TRUE(holds(x, host));
}

TEST(oclgrind, finds_no_fault_in_reductions_scans_and_selections) {
    if (ran_under_oclgrind()) return;
    check_reductions_scans_and_selections();
    setenv("YOKE_KERNELS", "cpu", 1);
    check_reductions_scans_and_selections();
}

TEST(oclgrind, finds_no_fault_in_radix_sorts) {
    if (ran_under_oclgrind()) return;
    const words host = input();
    const std::vector<std::uint8_t> bytes(host.begin(), host.end());
    array<std::uint16_t> keys(std::vector<std::uint16_t>(host.begin(), host.end()));
    std::vector<std::uint16_t> expected = keys.to_vector();
    std::sort(expected.begin(), expected.end());
    yoke::sort(keys);
    EXPECT_TRUE(holds(keys, expected));

    std::vector<std::int64_t> order(host.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::int64_t i) { return std::pair(bytes[i], i); });
    EXPECT_TRUE(holds(yoke::argsort(array<std::uint8_t>(bytes)), order));
}

TEST(oclgrind, finds_no_fault_in_merges_even_of_unsorted_input) {
    if (ran_under_oclgrind()) return;
    array<std::uint32_t> x(input());
    EXPECT_EQ(in_order(yoke::merge(x.slice(0, 900), x.slice(900, x.size()), std::less{}).to_vector()),
              in_order(input()));
    EXPECT_LE(yoke::set_intersection(x, x.slice(1, 900), std::less{}).size(), x.size());
    yoke::sort(x, std::less{});
    EXPECT_TRUE(holds(x, in_order(input())));
}

TEST(oclgrind, finds_no_fault_in_gathers_and_scatters_that_group_their_positions) {
    if (ran_under_oclgrind()) return;
    constexpr std::uint32_t size = 2051;
    words host(size);
    for (std::uint32_t i = 0; i < size; ++i) host[i] = i * 331 % size;
    const array<std::uint32_t> positions(host);
    array<std::uint32_t> back(size);
    yoke::scatter(yoke::gather(positions, positions), positions, back);
    EXPECT_TRUE(holds(array(yoke::gather(back, yoke::indices(size))), host));
    yoke::scatter(positions, yoke::indices(size), back);
    EXPECT_TRUE(holds(back, host));
}

TEST(oclgrind, finds_no_race_in_a_scatter_of_vectors_to_repeated_positions) {
    if (ran_under_oclgrind()) return;
    using pair = std::array<std::int64_t, 2>;
    array<pair> target(std::vector<pair>(4, {-1, -1}));
    const auto i = yoke::indices(300);
    yoke::scatter(yoke::zip<pair>(i, i), i % 3, target);
    const std::vector<pair> kept = target.to_vector();
    for (std::int64_t place = 0; place < 3; ++place) {
        EXPECT_EQ(kept[place][0] % 3, place);
        EXPECT_EQ(kept[place][1], kept[place][0]);
    }
    EXPECT_EQ(kept[3], (pair{-1, -1}));
}

TEST(oclgrind, finds_no_fault_in_runs_and_histograms) {
    if (ran_under_oclgrind()) return;
    words host = input();
    const array<std::uint32_t> x(host);
    EXPECT_EQ(yoke::quantile(x, 0.5), in_order(host)[601]);
    EXPECT_EQ(yoke::inclusive_scan(x, std::plus{})[1202], std::accumulate(host.begin(), host.end(), 0U));
    host.erase(std::unique(host.begin(), host.end()), host.end());
    EXPECT_TRUE(holds(yoke::run_length_encode(x).keys, host));
}

} // namespace
