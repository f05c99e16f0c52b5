#include "algorithm/kernel_forms.hpp"
#include "support/expect.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <numeric>

namespace {

using yoke::array;
using yoke::test::for_many_inputs;
using yoke::test::holds;
using yoke::test::weighted_workers;

YOKE_IN_FORMS(runs, "built_in", "cpu", "gpu");

/// A word stands for the map x -> high half * x + low half. Composing those is associative, and does not
/// commute.
constexpr auto compose = [](const auto& f, const auto& g) {
    return ((f >> 16U) * (g >> 16U)) << 16U | (((g >> 16U) * f + g) & 0xffffU);
};

/// Odd factors, so that no prefix is forgotten.
std::vector<std::uint32_t> some_maps(std::size_t size) {
    std::mt19937_64 random(size);
    std::vector<std::uint32_t> maps(size);
    for (std::uint32_t& map : maps) map = std::uint32_t(random()) | 0x10000U;
    return maps;
}

TEST_P(runs, a_scan_keeps_the_order_of_its_operands) {
    for_many_inputs<std::uint32_t>([](const yoke::team& workers, std::vector<std::uint32_t> host) {
        for (std::uint32_t& map : host) map |= 0x10000U;
        const array<std::uint32_t> x(workers, host);
        std::vector<std::uint32_t> expected(host.size());
        std::partial_sum(host.begin(), host.end(), expected.begin(), compose);
        EXPECT_TRUE(holds(yoke::inclusive_scan(x, compose), expected));
        std::exclusive_scan(host.begin(), host.end(), expected.begin(), 0x30005U, compose);
        EXPECT_TRUE(holds(yoke::exclusive_scan(x, 0x30005U, compose), expected));
    });
}

TEST_P(runs, scans_and_reductions_by_key_match_the_host) {
    for_many_inputs<std::int16_t>([](const yoke::team& workers, const std::vector<std::int16_t>& host_keys) {
        const std::vector<std::uint32_t> maps = some_maps(host_keys.size());
        std::vector<std::uint32_t> inclusive;
        std::vector<std::uint32_t> exclusive;
        std::vector<std::uint32_t> totals;
        std::vector<std::int16_t> first_keys;
        for (std::size_t i = 0; i < maps.size(); ++i) {
            if (i == 0 || host_keys[i] != host_keys[i - 1]) {
                exclusive.push_back(0x30005U);
                first_keys.push_back(host_keys[i]);
                totals.push_back(maps[i]);
            } else {
                exclusive.push_back(compose(0x30005U, totals.back()));
                totals.back() = compose(totals.back(), maps[i]);
            }
            inclusive.push_back(totals.back());
        }
        const array<std::int16_t> keys(workers, host_keys);
        const array<std::uint32_t> values(workers, maps);
        EXPECT_TRUE(holds(yoke::inclusive_scan_by_key(keys, values, compose), inclusive));
        EXPECT_TRUE(holds(yoke::exclusive_scan_by_key(keys, values, 0x30005U, compose), exclusive));
        const auto reduced = yoke::reduce_by_key(keys, values, compose);
        EXPECT_TRUE(holds(reduced.keys, first_keys));
        EXPECT_TRUE(holds(reduced.values, totals));
    });
}

/// Their summaries have gaps, and their vectors leave up to 15 elements over.
TEST_P(runs, by_key_take_narrow_values) {
    for_many_inputs<std::uint8_t>([](const yoke::team& workers, const std::vector<std::uint8_t>& host) {
        std::vector<std::uint8_t> sums;
        std::vector<std::uint8_t> totals;
        for (std::size_t i = 0; i < host.size(); ++i) {
            if (i == 0 || host[i] != host[i - 1]) totals.push_back(0);
            sums.push_back(totals.back() += host[i]);
        }
        const array<std::uint8_t> x(workers, host);
        EXPECT_TRUE(holds(yoke::inclusive_scan_by_key(x, x), sums));
        EXPECT_TRUE(holds(yoke::reduce_by_key(x, x, std::plus{}).values, totals));
    });
}

TEST_P(runs, a_scan_takes_vectors) {
    if (yoke::test::skips_type<double>()) return;
    using pair = std::array<double, 2>;
    std::vector<pair> host(3000, pair{1, -0.5});
    const auto sums = yoke::inclusive_scan(array<pair>(weighted_workers({1, 2}), host), std::plus{});
    for (std::size_t i = 0; i < host.size(); ++i) host[i] = {double(i + 1), -0.5 * double(i + 1)};
    EXPECT_TRUE(holds(sums, host));
}

TEST(by_key, adds_by_default_and_totals_are_64_bit) {
    for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 1, 1})}) {
        const array<int> desks(workers, {4, 4, 4, 4, 4, 9, 4});
        const array<int> values(workers, {2'000'000'000, 2'000'000'000, 1, 2, 3, -5, 7});
        const auto [keys, totals] = yoke::reduce_by_key(desks, values);
        EXPECT_TRUE(holds(keys, {4, 9, 4}));
        EXPECT_TRUE(holds<std::int64_t>(totals, {4'000'000'006, -5, 7}));
        EXPECT_TRUE(holds(yoke::inclusive_scan_by_key(desks, desks), {4, 8, 12, 16, 20, 9, 4}));
        EXPECT_TRUE(holds(yoke::exclusive_scan_by_key(desks, desks, 1), {1, 5, 9, 13, 17, 1, 1}));
    }
}

TEST(by_key, takes_the_users_test_of_equal_keys) {
    const auto same_ten = [](const auto& a, const auto& b) { return a / 10 == b / 10; };
    for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 1, 1})}) {
        const array<int> x(workers, {11, 15, 12, 19, 23, 14, 10});
        const auto [keys, totals] = yoke::reduce_by_key(x, x, std::plus{}, same_ten);
        EXPECT_TRUE(holds(keys, {11, 23, 14}));
        EXPECT_TRUE(holds(totals, {57, 23, 24}));
        EXPECT_TRUE(
            holds(yoke::reduce_by_key(x.slice(2, 3), x.slice(0, 1), std::plus{}, same_ten).values, {11}));
    }
    EXPECT_TRUE(yoke::reduce_by_key(array<int>(), array<int>(), std::plus{}, same_ten).keys.empty());
}

TEST(by_key, zeros_are_one_run_and_each_nan_its_own) {
    for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 1, 1})}) {
        const auto [keys, lengths] =
            yoke::run_length_encode(array<float>(workers, {-0.0F, 0, 0, NAN, NAN, 2, 2}));
        EXPECT_TRUE(holds(keys, {-0.0F, NAN, NAN, 2}));
        EXPECT_TRUE(holds<std::uint64_t>(lengths, {3, 1, 1, 2}));
    }
}

YOKE_IN_FORMS(tiles_by_size, "built_in", "gpu");

/// The sizes are the last for tiles of one row and of three, and the first after each.
TEST_P(tiles_by_size, give_the_same_results) {
    const bool is_built_in = GetParam() == "built_in";
    if (!is_built_in) setenv("YOKE_TUNING", "runs.warps=2,runs.rows=5,copy_if.warps=2,indirect.warps=2", 1);
    const yoke::team one = weighted_workers({1});
    const std::size_t row = one[0].properties().compute_units * (is_built_in ? 256 : 64) * 4;
    for (const std::size_t size : {2 * row, 2 * row + 1, 9 * row, 9 * row + 1}) {
        SCOPED_TRACE(size);
        const std::vector<std::uint32_t> host = some_maps(size);
        std::vector<std::uint32_t> keys(size);
        std::vector<std::uint32_t> sums = host;
        for (std::size_t i = 1; i < size; ++i) {
            keys[i] = keys[i - 1] + (host[i] % 1500 == 0 ? 1 : 0);
            if (keys[i] == keys[i - 1]) sums[i] += sums[i - 1];
        }
        std::vector<std::uint32_t> small;
        std::ranges::copy_if(host, std::back_inserter(small), [](std::uint32_t x) { return x < 1U << 30; });
        std::vector<std::uint32_t> steps(size);
        std::adjacent_difference(host.begin(), host.end(), steps.begin());

        const array<std::uint32_t> x(one, host);
        EXPECT_TRUE(holds(yoke::inclusive_scan_by_key(array<std::uint32_t>(one, keys), x), sums));
        EXPECT_TRUE(holds(yoke::copy_if(x, x < 1U << 30), small));
        EXPECT_TRUE(holds(yoke::adjacent_difference(x), steps));
    }
}

TEST(by_key, takes_no_elements_and_refuses_other_sizes) {
    const array<int> none;
    EXPECT_TRUE(yoke::inclusive_scan(none, std::plus{}).empty());
    EXPECT_TRUE(yoke::exclusive_scan_by_key(none, none).empty());
    EXPECT_TRUE(yoke::reduce_by_key(none, none).values.empty());
    EXPECT_TRUE(yoke::run_length_encode(none).values.empty());
    const array<int> five(weighted_workers({1}), 5);
    EXPECT_TRUE(yoke::test::throws<yoke::argument_error>(
        [&] { (void)yoke::reduce_by_key(five, five.slice(0, 3)); }, {"5", "3"}));
}

} // namespace
