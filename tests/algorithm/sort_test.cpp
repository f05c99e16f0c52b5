#include "algorithm/kernel_forms.hpp"
#include "fault_layer/faults.hpp"
#include "support/expect.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace {

using yoke::array;
using yoke::test::for_many_inputs;
using yoke::test::holds;
using yoke::test::ran_with_faults;
using yoke::test::some_values;
using yoke::test::spread;
using yoke::test::throws;
using yoke::test::weighted_workers;
namespace faults = yoke::test::faults;

YOKE_IN_EACH_FORM(sorts);

template <class T>
std::vector<T> sorted_on_host(std::vector<T> values) {
    std::sort(values.begin(), values.end());
    return values;
}

template <class T>
void check_sort() {
    if (yoke::test::skips_type<T>()) return;
    for_many_inputs<T>([](const yoke::team& workers, const std::vector<T>& host) {
        array<T> x(workers, host);
        const auto shares = x.shares();
        std::vector<T> expected = sorted_on_host(host);
        const bool descends = host.size() % 2 == 0;
        if (descends) std::reverse(expected.begin(), expected.end());
        yoke::sort(x, descends ? yoke::descending : yoke::ascending);
        EXPECT_TRUE(holds(x, expected));
        EXPECT_EQ(x.shares(), shares);
    });
}

/// Each value is its first position, so the result shows stability.
template <class Key, class Value>
void check_sort_by_key() {
    for_many_inputs<Key>([](const yoke::team& workers, const std::vector<Key>& host) {
        const bool descends = host.size() % 2 == 0;
        std::vector<std::size_t> order(host.size());
        std::iota(order.begin(), order.end(), 0);
        array<Value> values(workers, std::vector<Value>(order.begin(), order.end()));
        std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
            return host[a] == host[b] ? a < b : (host[a] < host[b]) != descends;
        });
        std::vector<Key> expected(host.size());
        std::ranges::transform(order, expected.begin(), [&](std::size_t i) { return host[i]; });

        array<Key> keys(workers, host);
        yoke::sort_by_key(keys, values, descends ? yoke::descending : yoke::ascending);
        EXPECT_TRUE(holds(keys, expected));
        EXPECT_TRUE(holds(values, std::vector<Value>(order.begin(), order.end())));
    });
}

TEST_P(sorts, match_the_host) {
    check_sort<std::int32_t>();
}

TEST_P(sorts, match_the_host_for_other_types) {
    check_sort<std::uint32_t>();
    if (!wants_every_type()) return;
    check_sort<std::int8_t>();
    check_sort<std::uint8_t>();
    check_sort<std::int16_t>();
    check_sort<std::uint16_t>();
    check_sort<std::int64_t>();
    check_sort<std::uint64_t>();
    check_sort<float>();
    check_sort<double>();
}

TEST_P(sorts, by_key_are_stable) {
    check_sort_by_key<float, std::int64_t>();
}

TEST_P(sorts, by_key_are_stable_for_other_types) {
    if (!wants_every_type()) return;
    check_sort_by_key<std::int32_t, float>();
    check_sort_by_key<std::uint8_t, std::uint16_t>();
    check_sort_by_key<std::uint64_t, std::uint8_t>();
}

TEST_P(sorts, tie_zeros_and_put_nans_last_at_every_size) {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    constexpr float inf = std::numeric_limits<float>::infinity();
    const std::vector<float> pattern{3, nan, -1, 0.0F, -0.0F, -inf, -nan, inf, -2.5F};
    using ties = std::vector<std::vector<std::int64_t>>;
    for (const auto& [direction, groups] :
         {std::pair(yoke::ascending, ties{{5}, {8}, {2}, {3, 4}, {0}, {7}, {1, 6}}),
          std::pair(yoke::descending, ties{{7}, {0}, {3, 4}, {2}, {8}, {5}, {1, 6}})})
        for (const yoke::team& workers : yoke::test::teams_of_one_to_three())
            for (const std::int64_t repeats : {1, 7, 8, 28, 29, 227, 228, 3000}) {
                std::vector<float> host;
                std::vector<std::int64_t> expected;
                for (std::int64_t r = 0; r < repeats; ++r)
                    host.insert(host.end(), pattern.begin(), pattern.end());
                for (const auto& group : groups)
                    for (std::int64_t r = 0; r < repeats; ++r)
                        for (const std::int64_t position : group) expected.push_back(9 * r + position);
                EXPECT_TRUE(holds(yoke::argsort(array<float>(workers, host), direction), expected))
                    << repeats;
            }
}

TEST(sort, by_key_descending_keeps_ties_in_order) {
    for (const yoke::team& workers : yoke::test::teams_of_one_to_three()) {
        array<int> keys(workers, {2, 1, 2, 1, 3});
        array<int> values(workers, {0, 1, 2, 3, 4});
        yoke::sort_by_key(keys, values, yoke::descending);
        EXPECT_TRUE(holds(values, {4, 0, 2, 1, 3}));
    }
}

TEST(sort, leaves_copies_alone_and_takes_one_array_as_keys_and_values) {
    array<int> keys(weighted_workers({1}), {3, 1, 2});
    const array<int> copy = keys;
    array<int> values = keys;
    yoke::sort_by_key(keys, values);
    EXPECT_TRUE(holds(values, {1, 2, 3}));
    EXPECT_TRUE(holds(copy, {3, 1, 2}));
    yoke::sort_by_key(keys, keys, yoke::descending);
    EXPECT_TRUE(holds(keys, {3, 2, 1}));
}

TEST(sort, takes_keys_and_values_that_are_split_differently) {
    array<int> keys(weighted_workers({1, 4}), {5, 4, 3, 2, 1});
    array<int> values(weighted_workers({4, 1}), {0, 1, 2, 3, 4});
    yoke::sort_by_key(keys, values);
    EXPECT_TRUE(holds(values, {4, 3, 2, 1, 0}));
    EXPECT_EQ(values.shares(), (std::vector<std::size_t>{4, 1}));
}

TEST(sort, refuses_other_sizes_and_teams_and_takes_no_elements) {
    array<int> keys(weighted_workers({1}), {3, 1, 2});
    array<int> longer(keys.team(), 4);
    array<int> elsewhere(weighted_workers({1, 1}), 3);
    EXPECT_TRUE(throws<yoke::argument_error>([&] { yoke::sort_by_key(keys, longer); }, {"3", "4"}));
    EXPECT_TRUE(
        throws<yoke::argument_error>([&] { yoke::sort_by_key(keys, elsewhere); }, {"different teams"}));
    EXPECT_TRUE(holds(keys, {3, 1, 2}));
    array<int> none;
    yoke::sort(none);
    EXPECT_TRUE(yoke::argsort(none).empty());
}

TEST_P(sorts, need_a_tenth_more_than_a_second_copy_and_lose_nothing_without_it) {
    std::mt19937_64 random(3);
    const std::vector<int> host = some_values<int>(1 << 19, spread::random, random);
    const yoke::worker worker = weighted_workers({1})[0];
    const yoke::memory_usage before = worker.memory();
    worker.trim();
    array<int> x(worker, host);
    worker.limit_memory(before.in_use + host.size() * sizeof(int) * 3 / 2);
    EXPECT_TRUE(throws<yoke::out_of_memory>([&] { yoke::sort(x); }));
    EXPECT_TRUE(holds(x, host));
    worker.limit_memory(before.in_use + host.size() * sizeof(int) * 21 / 10);
    EXPECT_NO_THROW(yoke::sort(x));
    worker.limit_memory(before.limit);
    EXPECT_TRUE(holds(x, sorted_on_host(host)));
}

TEST(sort, scan_and_copy_if_work_on_three_times_the_allocation_limit) {
    if (ran_with_faults()) return;
    faults::limit_allocation(nullptr, 1 << 20);
    std::mt19937_64 random(5);
    const std::vector<std::uint32_t> host = some_values<std::uint32_t>(3 << 18, spread::skewed, random);
    array<std::uint32_t> x(weighted_workers({1}), host);
    EXPECT_EQ(yoke::inclusive_scan(x)[x.size() - 1], std::accumulate(host.begin(), host.end(), 0U));
    EXPECT_TRUE(holds(yoke::copy_if(x, x >= 0U), host));
    yoke::sort(x);
    EXPECT_TRUE(holds(x, sorted_on_host(host)));
}

TEST(scan, and_selections_take_more_pieces_than_the_mailbox_has_slots) {
    if (ran_with_faults()) return;
    faults::limit_allocation(nullptr, 2 << 20);
    constexpr std::size_t size = 6'000'001;
    const auto x = array<std::uint32_t>::filled(weighted_workers({1}), size, 3);
    EXPECT_EQ(yoke::inclusive_scan(x)[size - 1], 3 * size);
    EXPECT_EQ(yoke::copy_if(x, x >= 3U).size(), size);
    EXPECT_TRUE(holds<std::uint64_t>(yoke::run_length_encode(x.slice(0, 1 << 20)).values, {1 << 20}));
}

TEST(sort, a_failed_kernel_is_reported_when_the_result_is_read) {
    if (ran_with_faults()) return;
    std::mt19937_64 random(7);
    array<int> x(weighted_workers({1}), some_values<int>(5000, spread::random, random));
    faults::fail_command({.call = "clEnqueueNDRangeKernel", .nth = 12});
    EXPECT_TRUE(throws<yoke::error>([&] {
        yoke::sort(x);
        x.wait();
    }));
    EXPECT_EQ(faults::fired(), 1U);
}

class group_limits : public testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(limit, group_limits, testing::Values(1, 12, 64, 896));

TEST_P(group_limits, scan_and_sort_match_the_host_under_a_device_limit_and_a_kernel_limit) {
    if (ran_with_faults({"YOKE_KERNELS=portable", std::string("YOKE_TUNING=") + yoke::test::small_tiles}))
        return;
    faults::limit_work_group(faults::device(0), GetParam());
    faults::limit_kernel_work_group(faults::device(1), GetParam());
    std::mt19937_64 random(9);
    std::vector<std::uint32_t> host = some_values<std::uint32_t>(3009, spread::random, random);
    array<std::uint32_t> x(weighted_workers({1, 1}), host);
    yoke::sort(x);
    host = sorted_on_host(host);
    EXPECT_TRUE(holds(x, host));
    std::partial_sum(host.begin(), host.end(), host.begin());
    EXPECT_TRUE(holds(yoke::inclusive_scan(x), host));
}

TEST(sort, scan_and_copy_if_reach_beyond_two_gibi_elements) {
    if (std::getenv("YOKE_TEST_LARGE") == nullptr) GTEST_SKIP() << "needs 6 GiB: set YOKE_TEST_LARGE";
    constexpr std::size_t size = (std::size_t{1} << 31) + 5;
    auto x = array<std::uint8_t>::filled(size, 1);
    x.set(size - 1, 0);
    x.set(3, 7);
    EXPECT_EQ(yoke::inclusive_scan(x)[size - 1], 10);
    EXPECT_EQ(yoke::copy_if(x, x == 1).size(), size - 2);
    yoke::sort(x);
    EXPECT_EQ(yoke::argmin(x), 0U);
    EXPECT_EQ(yoke::argmax(x), size - 1);
    EXPECT_EQ(yoke::sum(x), size + 5);
}

} // namespace
