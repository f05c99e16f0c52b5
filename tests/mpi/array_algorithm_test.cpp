#include "mpi/spread_arrays.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numeric>

namespace yoke::test {
namespace {

constexpr float no_number = std::numeric_limits<float>::quiet_NaN();
constexpr float endless = std::numeric_limits<float>::infinity();

TEST(spread_reduction, every_rank_gets_the_hosts_answer) {
    for (const mpi::cluster& ranks : three_clusters()) {
        for (const std::size_t size : {1, 2, 1009}) {
            const std::vector<int> all = random_ints(size, INT32_MAX - 200, INT32_MAX); // with ties
            const mpi::array<int> x = in_uneven_pieces(ranks, all);
            const std::int64_t total = std::accumulate(all.begin(), all.end(), std::int64_t{0});
            EXPECT_EQ(sum(x), total);
            EXPECT_DOUBLE_EQ(mean(x), static_cast<double>(total) / static_cast<double>(size));
            EXPECT_EQ(min(x), std::ranges::min(all));
            EXPECT_EQ(argmax(x), std::ranges::max_element(all) - all.begin());
            EXPECT_EQ(count(x == all.back()), std::ranges::count(all, all.back()));
            EXPECT_EQ(find(x == all.back()), std::ranges::find(all, all.back()) - all.begin());
            EXPECT_EQ(find(x == 0), size);
        }
        const mpi::array<int> none(ranks, 0);
        EXPECT_EQ(sum(none), 0);
        EXPECT_TRUE(throws<argument_error>([&] { min(none); }, {"no elements"}));
    }
}

TEST(spread_reduction, a_rank_that_has_only_nans_does_not_win) {
    std::vector<float> all(30, no_number);
    all[20] = 2;
    all[29] = 1;
    EXPECT_EQ(min(mpi::array<float>::from_rank(full_cluster(), 0, all)), 1);
}

TEST(spread_reduction, the_reproducible_sum_is_exact_however_it_is_spread) {
    // The large terms cancel, but only across ranks. What is left lies just past halfway between two floats.
    std::vector<float> all{0x1p100F, 1, 0x1p-24F};
    const std::vector<int> noise = random_ints(500, -1'000'000, 1'000'000);
    for (const float sign : {1.0F, -1.0F})
        for (const int term : noise) all.push_back(sign * std::ldexp(static_cast<float>(term), term % 60));
    all.insert(all.end(), {0x1p-140F, -0x1p100F});
    for (const mpi::cluster& ranks : three_clusters()) {
        EXPECT_EQ(sum(in_uneven_pieces(ranks, all), reproducible), 1 + 0x1p-23F);
        const auto sum_of = [&](const std::vector<float>& terms) {
            return sum(mpi::array<float>::from_rank(ranks, 0, terms), reproducible);
        };
        EXPECT_EQ(sum_of(all), 1 + 0x1p-23F);
        EXPECT_EQ(sum_of({1, -3}), -2);
        EXPECT_EQ(sum_of({1, -endless}), -endless);
        EXPECT_TRUE(std::isnan(sum_of({endless, 1, -endless})));
    }
}

TEST(spread_scan, goes_on_from_rank_to_rank_and_wraps_round) {
    for (const mpi::cluster& ranks : three_clusters()) {
        for (const std::size_t size : {0, 1, 2, 1009}) {
            const std::vector<int> all = random_ints(size, INT32_MIN, INT32_MAX);
            const auto add = [](int a, int b) { return static_cast<int>(std::int64_t{a} + b); };
            const mpi::array<int> x = in_uneven_pieces(ranks, all);
            std::vector<int> expected(size);
            std::inclusive_scan(all.begin(), all.end(), expected.begin(), add);
            EXPECT_EQ(mpi::inclusive_scan(x).to_vector(), expected);
            std::exclusive_scan(all.begin(), all.end(), expected.begin(), -5, add);
            EXPECT_EQ(mpi::exclusive_scan(x, -5).to_vector(), expected);
        }
    }
}

TEST(spread_scan, of_floats_keeps_a_first_negative_zero) {
    const auto x = mpi::array<float>::from_rank(cluster_without(0), 0, std::vector{-0.0F, 0.5F, 2.0F, -4.0F});
    EXPECT_EQ(bits_of(mpi::inclusive_scan(x).to_vector()), bits_of({-0.0F, 0.5F, 2.5F, -1.5F}));
    EXPECT_EQ(mpi::exclusive_scan(x, 10).to_vector(), (std::vector{10.0F, 10.0F, 10.5F, 12.5F}));
}

TEST(spread_scan, and_the_sum_take_vectors) {
    using pair = std::array<float, 2>;
    const auto x = in_uneven_pieces(full_cluster(), std::vector<pair>(20, {1, -2}));
    EXPECT_EQ(sum(x), (pair{20, -40}));
    const std::vector<pair> inclusive = mpi::inclusive_scan(x).to_vector();
    const std::vector<pair> exclusive = mpi::exclusive_scan(x, pair{1, -2}).to_vector();
    std::vector<pair> expected(20);
    for (std::size_t i = 0; i < 20; ++i) expected[i] = {float(i + 1), -2 * float(i + 1)};
    EXPECT_EQ(inclusive, expected);
    EXPECT_EQ(exclusive, expected);
}

/// Sorts `keys` with their positions as values, which lie in other shares, and compares with the host.
void expect_stable_sort(const mpi::cluster& ranks, const std::vector<float>& keys, sort_order direction) {
    std::vector<int> order(keys.size());
    std::iota(order.begin(), order.end(), 0);
    mpi::array<float> spread_keys = in_uneven_pieces(ranks, keys);
    mpi::array<int> positions = mpi::array<int>::from_rank(ranks, 0, order);
    const mpi::array<float> before = spread_keys;
    mpi::sort_by_key(spread_keys, positions, direction);

    std::ranges::stable_sort(order, [&](int a, int b) {
        if (std::isnan(keys[a]) || std::isnan(keys[b])) return !std::isnan(keys[a]);
        return direction == ascending ? keys[a] < keys[b] : keys[a] > keys[b];
    });
    std::vector<float> sorted(keys.size());
    std::ranges::transform(order, sorted.begin(), [&](int position) { return keys[position]; });
    EXPECT_EQ(positions.to_vector(), order);
    EXPECT_EQ(bits_of(spread_keys.to_vector()), bits_of(sorted));
    EXPECT_EQ(spread_keys.shares(), before.shares());
    EXPECT_EQ(bits_of(before.to_vector()), bits_of(keys));
}

TEST(spread_sort, is_stable_both_ways_with_zeros_tied_and_nans_last) {
    const std::vector<float> specials{3, no_number, -1, 0.0F, -0.0F, -endless, -no_number, endless, -2.5F};
    std::vector<std::vector<float>> cases{{}, {1}, {2, 1}, specials, std::vector<float>(1009, 4), {}, {}};
    for (const int pick : random_ints(1009, 0, 8)) cases[5].push_back(specials[pick]);
    for (const int key : random_ints(20'000, -5000, 5000)) cases[6].push_back(static_cast<float>(key));
    for (const mpi::cluster& ranks : three_clusters())
        for (const std::vector<float>& keys : cases)
            for (const sort_order direction : {ascending, descending})
                expect_stable_sort(ranks, keys, direction);
}

TEST(spread_sort, orders_signed_integers_both_ways) {
    std::vector<int> all = random_ints(5000, INT32_MIN, INT32_MAX);
    mpi::array<int> x = in_uneven_pieces(full_cluster(), all);
    mpi::sort(x, descending);
    std::ranges::sort(all, std::greater<>());
    EXPECT_EQ(x.to_vector(), all);
    mpi::sort(x);
    std::ranges::reverse(all);
    EXPECT_EQ(x.to_vector(), all);
}

TEST(spread_sort, takes_any_byte_but_zero_in_a_bool_for_true) {
    const mpi::cluster ranks = full_cluster();
    const std::array<std::uint8_t, 6> bytes{255, 0, 2, 0, 1, 128};
    auto flags = mpi::array<bool>::from_rank(ranks, 0, {reinterpret_cast<const bool*>(bytes.data()), 6});
    mpi::array<int> positions(ranks, indices(6));
    EXPECT_EQ(count(flags), 4U);
    mpi::sort_by_key(flags, positions);
    EXPECT_EQ(positions.to_vector(), (std::vector{1, 3, 0, 2, 4, 5}));
}

TEST(spread_sort, refuses_unlike_sizes_and_directions_and_changes_nothing) {
    const mpi::cluster ranks = full_cluster();
    const std::vector<int> all{3, 1, 2};
    mpi::array<int> keys = mpi::array<int>::from_rank(ranks, 0, all);
    mpi::array<int> values(ranks, 4);
    EXPECT_TRUE(throws<argument_error>([&] { mpi::sort_by_key(keys, values); }, {"3 and 4"}));
    if (ranks.size() > 1) {
        EXPECT_TRUE(
            throws<argument_error>([&] { mpi::sort(keys, ranks.rank() == 0 ? ascending : descending); },
                                   {"ascending sort", "descending sort"}));
    }
    EXPECT_EQ(keys.to_vector(), all);
}

template <class T>
void expect_sort_and_scan_of() {
    constexpr bool is_integer = std::is_integral_v<T>;
    using wrapping = std::conditional_t<is_integer, std::uint64_t, T>;
    std::mt19937_64 random(sizeof(T));
    std::vector<T> all(3000);
    for (T& key : all) key = static_cast<T>(static_cast<std::int64_t>(random()) >> (is_integer ? 0 : 40));
    mpi::array<T> x = in_uneven_pieces(full_cluster(), all);
    std::vector<T> sums(all.size());
    std::inclusive_scan(all.begin(), all.end(), sums.begin(), [](T a, T b) {
        return static_cast<T>(static_cast<wrapping>(a) + static_cast<wrapping>(b));
    });
    EXPECT_EQ(mpi::inclusive_scan(x).to_vector(), sums);
    mpi::sort(x, descending);
    std::ranges::sort(all, std::greater<>());
    EXPECT_EQ(x.to_vector(), all);
}

TEST(spread_algorithms, take_keys_of_every_width) {
    if (std::getenv("YOKE_TEST_LARGE") == nullptr)
        GTEST_SKIP() << "it builds many kernels; set YOKE_TEST_LARGE=1";
    expect_sort_and_scan_of<std::int8_t>();
    expect_sort_and_scan_of<std::uint16_t>();
    expect_sort_and_scan_of<std::int64_t>();
    expect_sort_and_scan_of<std::uint64_t>();
    expect_sort_and_scan_of<double>();
}

TEST(spread_algorithms, move_more_than_two_gib_in_one_message) {
    if (std::getenv("YOKE_TEST_LARGE") == nullptr) GTEST_SKIP() << "it needs 7 GiB; set YOKE_TEST_LARGE=1";
    std::vector<double> weights(world_size());
    weights.back() = 1;
    std::vector<std::uint8_t> all(world_rank() == 0 ? (std::size_t{1} << 31) + 5 : 1, 1);
    all.back() = 7;
    const auto x = mpi::array<std::uint8_t>::from_rank(full_cluster().with_weights(weights), 0, all);
    EXPECT_EQ(sum(x), 2'147'483'659U);
    EXPECT_EQ(argmax(x), 2'147'483'652U);
}

} // namespace
} // namespace yoke::test
