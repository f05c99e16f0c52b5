#include "algorithm/kernel_forms.hpp"
#include "support/expect.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace {

using yoke::array;
using yoke::test::for_many_inputs;
using yoke::test::holds;
using yoke::test::weighted_workers;

YOKE_IN_EACH_FORM(scans);
YOKE_IN_EACH_FORM(selections);

template <class T>
void check_scans() {
    if (yoke::test::skips_type<T>()) return;
    const auto add = [](T a, T b) {
        return std::is_integral_v<T> ? T(std::uint64_t(a) + std::uint64_t(b)) : T(a + b);
    };
    for_many_inputs<T>([&](const yoke::team& workers, const std::vector<T>& host) {
        const array<T> x(workers, host);
        std::vector<T> expected(host.size());
        std::inclusive_scan(host.begin(), host.end(), expected.begin(), add);
        EXPECT_TRUE(holds(yoke::inclusive_scan(x), expected));
        std::exclusive_scan(host.begin(), host.end(), expected.begin(), T(-7), add);
        EXPECT_TRUE(holds(yoke::exclusive_scan(x, -7), expected));
    });
}

TEST_P(scans, match_the_host) {
    check_scans<std::uint32_t>();
}

TEST_P(scans, match_the_host_for_other_types) {
    check_scans<double>();
    if (!wants_every_type()) return;
    check_scans<std::int8_t>();
    check_scans<std::uint8_t>();
    check_scans<std::int16_t>();
    check_scans<std::uint16_t>();
    check_scans<std::int32_t>();
    check_scans<std::int64_t>();
    check_scans<std::uint64_t>();
    check_scans<float>();
}

TEST(scan, starts_from_the_given_value_in_place_and_across_workers) {
    array<int> x(weighted_workers({1}), {2, 7, 1, 8});
    x = yoke::exclusive_scan(x, 10);
    EXPECT_TRUE(holds(x, {10, 12, 19, 20}));
    const auto ones = array<int>::filled(weighted_workers({1, 1, 1}), 10, 1);
    EXPECT_TRUE(holds(yoke::exclusive_scan(ones, 5), {5, 6, 7, 8, 9, 10, 11, 12, 13, 14}));
    EXPECT_EQ(yoke::inclusive_scan(ones).shares(), ones.shares());
}

TEST(scan, fuses_slices_and_counts_truth_values_in_64_bits) {
    const array<int> x(weighted_workers({1, 2}), {9, 1, 5, 2, 8, 3, 4, 7, 6});
    EXPECT_TRUE(
        holds<std::uint64_t>(yoke::inclusive_scan(x.slice(1, 9) > x.slice(0, 8)), {0, 1, 1, 2, 2, 3, 4, 4}));
}

TEST(scan, keeps_a_negative_zero_and_the_small_terms_of_a_long_sum) {
    const yoke::team workers = weighted_workers({1});
    EXPECT_TRUE(holds(yoke::inclusive_scan(array<float>(workers, {-0.0F, -0.0F, 1})), {-0.0F, -0.0F, 1}));
    constexpr std::size_t size = std::size_t{1} << 25;
    EXPECT_EQ(yoke::inclusive_scan(array<float>::filled(workers, size, 1))[size - 1], float(size));
}

template <class T>
void check_copy_if() {
    if (yoke::test::skips_type<T>()) return;
    for_many_inputs<T>([](const yoke::team& workers, const std::vector<T>& host) {
        const array<T> x(workers, host);
        const T limit = host[host.size() / 2];
        std::vector<T> expected;
        std::ranges::copy_if(host, std::back_inserter(expected), [&](T value) { return value >= limit; });
        EXPECT_TRUE(holds(yoke::copy_if(x, x >= limit), expected));
    });
}

TEST_P(selections, copy_if_matches_the_host) {
    check_copy_if<std::uint32_t>();
}

TEST_P(selections, copy_if_matches_the_host_for_other_types) {
    if (!wants_every_type()) return check_copy_if<std::int8_t>();
    check_copy_if<std::int8_t>();
    check_copy_if<std::uint16_t>();
    check_copy_if<std::int64_t>();
    check_copy_if<float>();
    check_copy_if<double>();
}

template <class T>
void check_partition() {
    for_many_inputs<T>([](const yoke::team& workers, std::vector<T> host) {
        array<T> x(workers, host);
        const auto rest = std::ranges::stable_partition(host, [](T value) { return value > 0; });
        EXPECT_EQ(yoke::partition(x, x > 0), host.size() - rest.size());
        EXPECT_TRUE(holds(x, host));
    });
}

template <class T>
void check_unique() {
    for_many_inputs<T>([](const yoke::team& workers, std::vector<T> host) {
        array<T> x(workers, host);
        yoke::unique(x);
        host.erase(std::unique(host.begin(), host.end()), host.end());
        EXPECT_TRUE(holds(x, host));
    });
}

TEST_P(selections, partition_is_stable_on_both_sides) {
    check_partition<std::int64_t>();
}

TEST_P(selections, unique_sees_runs_that_cross_tiles_and_workers) {
    check_unique<float>();
}

TEST_P(selections, partition_and_unique_take_other_widths) {
    if (!wants_every_type()) return;
    check_partition<std::int16_t>();
    check_unique<std::int8_t>();
    check_unique<std::uint64_t>();
}

TEST(selection, remove_shrinks_the_array_and_leaves_its_copies_alone) {
    array<int> x(weighted_workers({1, 1, 1}), {3, 3, 1, 3, 2, 5});
    const array<int> copy = x;
    yoke::remove(x, 3);
    EXPECT_TRUE(holds(x, {1, 2, 5}));
    EXPECT_TRUE(holds<int>(x + array<int>(x.team(), {10, 20, 30}), {11, 22, 35}));
    yoke::remove(x, 1);
    yoke::remove_if(x, x > 0);
    EXPECT_TRUE(x.empty());
    EXPECT_EQ(x.team(), copy.team());
    EXPECT_TRUE(holds(copy, {3, 3, 1, 3, 2, 5}));
}

TEST(selection, a_masked_update_changes_single_elements_of_a_vector) {
    std::vector<std::uint8_t> host(1000, 3);
    host[17] = host[47] = host[999] = 7;
    array<std::uint8_t> x(weighted_workers({1}), host);
    yoke::replace(x, 7, 9);
    std::ranges::replace(host, 7, 9);
    EXPECT_TRUE(holds(x, host));
}

TEST(selection, a_small_result_does_not_hold_the_memory_of_a_large_input) {
    const yoke::team workers = weighted_workers({1});
    const auto i = yoke::indices(workers, 1 << 20);
    const std::size_t before = workers[0].memory().in_use;
    const array<std::int64_t> few = yoke::copy_if(i, i < 3);
    EXPECT_TRUE(holds(few, {0, 1, 2}));
    EXPECT_LT(workers[0].memory().in_use - before, 4096U);
}

TEST(selection, operands_of_different_sizes_are_refused_with_both) {
    const array<int> x(weighted_workers({1}), 5);
    EXPECT_TRUE(
        yoke::test::throws<yoke::argument_error>([&] { (void)yoke::copy_if(x, x.slice(0, 3)); }, {"5", "3"}));
}

TEST(selection, no_elements_give_no_elements) {
    for (array<int> none : {array<int>(), array<int>(weighted_workers({1, 1}), 0)}) {
        EXPECT_TRUE(yoke::inclusive_scan(none).empty());
        EXPECT_TRUE(yoke::exclusive_scan(none * 2, 1).empty());
        EXPECT_TRUE(yoke::copy_if(none, none > 0).empty());
        EXPECT_EQ(yoke::partition(none, none > 0), 0U);
        yoke::unique(none);
        EXPECT_TRUE(none.empty());
    }
}

} // namespace
