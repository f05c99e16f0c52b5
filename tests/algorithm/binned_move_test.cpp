// Gathers and scatters whose positions jump about an array of many bins.
#include "algorithm/kernel_forms.hpp"
#include "support/expect.hpp"

#include <algorithm>
#include <numeric>

namespace {

using yoke::array;
using yoke::test::holds;
using yoke::test::weighted_workers;
using places = std::vector<int>;

YOKE_IN_FORMS(binned_moves, "portable");

places shuffled_places(std::size_t size, std::mt19937_64& random) {
    places order(size);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    return order;
}

/// Only a gather that groups its positions takes more memory than its result, which the pool then keeps.
template <class T>
bool is_grouped(const array<T>& table, const array<int>& positions) {
    const yoke::worker holder = table.team()[0];
    holder.wait();
    holder.trim();
    const array<T> result = yoke::gather(table, positions);
    return holder.memory().idle >= positions.size() * 2 * sizeof(int);
}

/// `count` is no more than `size`.
template <class T>
void expect_moves_like_a_loop(const yoke::team& workers, std::size_t size, std::size_t count) {
    SCOPED_TRACE(testing::Message() << count << " of " << size << " elements of " << sizeof(T) << " bytes");
    std::mt19937_64 random(size);
    const auto host = yoke::test::some_values<T>(size, yoke::test::spread::random, random);
    places order = shuffled_places(size, random);
    order.resize(count);
    std::vector<T> gathered;
    std::vector<T> scattered(size, T{7});
    for (const int place : order) gathered.push_back(scattered[place] = host[place]);

    const array<T> table(workers, host);
    const array<int> positions(workers, order);
    EXPECT_TRUE(is_grouped(table, positions));
    const array<T> moved = yoke::gather(table, positions);
    EXPECT_TRUE(holds(moved, gathered));
    auto target = array<T>::filled(workers, size, 7);
    const array<T> copy = target;
    yoke::scatter(moved, positions, target);
    EXPECT_TRUE(holds(target, scattered));
    EXPECT_TRUE(holds(copy, std::vector<T>(size, 7)));
}

TEST_P(binned_moves, match_a_loop_around_the_edges_of_tiles_and_bins) {
    const yoke::team workers = weighted_workers({1});
    for (const std::size_t size : {2048, 2049, 2559, 9001, 65'536})
        for (const std::size_t count : {size, size - 1, size / 2})
            expect_moves_like_a_loop<std::uint32_t>(workers, size, count);
    expect_moves_like_a_loop<std::int64_t>(workers, 5003, 5001);
    if (wants_every_type()) expect_moves_like_a_loop<std::uint8_t>(workers, 50'003, 50'002);
}

TEST_P(binned_moves, take_repeats_slices_conditions_and_their_own_target) {
    std::mt19937_64 random(1);
    const places order = shuffled_places(7000, random);
    const array<int> positions(weighted_workers({1}), order);
    places halves;
    places odd_ones(order.size(), -1);
    places identity(order.size());
    for (const int place : order) {
        halves.push_back(order[place / 2 + 3]);
        if (place % 8 != 0) odd_ones[place] = 1;
        identity[place] = place;
    }
    EXPECT_TRUE(holds(array(yoke::gather(positions.slice(3, 3503), array(positions / 2))), halves));
    auto target = array<int>::filled(positions.team(), order.size(), -1);
    yoke::scatter_if(1, yoke::where(positions % 8 != 0, positions, 1 << 30), positions % 8, target);
    EXPECT_TRUE(holds(target, odd_ones));
    target.copy_from(order);
    yoke::scatter(target, target, target);
    EXPECT_TRUE(holds(target, identity));
}

TEST_P(binned_moves, refuse_a_position_out_of_range_and_change_nothing) {
    std::mt19937_64 random(2);
    const places order = shuffled_places(7000, random);
    array<int> x(weighted_workers({1}), order);
    for (const int wrong : {7000, -1}) {
        array<int> positions = x;
        positions.set(6999, wrong);
        const std::string value = "position " + std::to_string(wrong);
        using yoke::argument_error;
        using yoke::test::throws;
        EXPECT_TRUE(throws<argument_error>([&] { (void)yoke::gather(x, positions); }, {value, "index 6999"}));
        EXPECT_TRUE(throws<argument_error>([&] { yoke::scatter(positions, positions, x); }, {value, "6999"}));
    }
    EXPECT_TRUE(holds(x, order));
}

TEST_P(binned_moves, leave_alone_positions_that_the_cache_serves_and_still_check_them) {
    array<int> in_order = yoke::indices(weighted_workers({1}), 7000);
    EXPECT_FALSE(is_grouped(in_order, in_order));
    EXPECT_FALSE(is_grouped(in_order, in_order * 331 % 100));
    EXPECT_TRUE(is_grouped(in_order, in_order * 331 % 7000));
    places expected(6001);
    std::iota(expected.begin(), expected.end(), 5);
    EXPECT_TRUE(holds(array(yoke::gather(in_order.slice(5, 7000), in_order.slice(0, 6001))), expected));
    in_order.set(6999, 7000);
    using yoke::argument_error;
    EXPECT_TRUE(
        yoke::test::throws<argument_error>([&] { (void)yoke::gather(in_order, in_order); }, {"6999"}));
    EXPECT_TRUE(
        yoke::test::throws<argument_error>([&] { yoke::scatter(in_order, in_order, in_order); }, {"6999"}));
}

/// Runs of consecutive positions that begin anywhere, of which some have two neighbours exchanged.
places runs_of_places(std::size_t size, std::size_t longest, std::mt19937_64& random) {
    places order(size);
    std::iota(order.begin(), order.end(), 0);
    for (std::size_t begin = 0, end = 0; begin < size; begin = end) {
        end = std::min(size, begin + 1 + random() % longest);
        std::rotate(&order[begin], &order[begin] + random() % (end - begin), order.data() + end);
        if (const std::size_t i = begin + random() % (end - begin); i > 0 && random() % 2 == 0)
            std::swap(order[i - 1], order[i]);
    }
    return order;
}

template <class T>
void expect_scatters_in_runs(const yoke::team& workers, std::size_t size, std::size_t longest) {
    std::mt19937_64 random(size);
    const auto host = yoke::test::some_values<T>(size, yoke::test::spread::random, random);
    const array<T> values(workers, host);
    for (int round = 0; round < 6; ++round) {
        SCOPED_TRACE(testing::Message() << size << " elements of " << sizeof(T) << " bytes, round " << round);
        const int shift = std::min(round, 4);
        places order = runs_of_places(size, longest, random);
        if (round < 5) std::ranges::sort(order);
        std::vector<T> expected(size + 4, T{7});
        for (std::size_t i = 0; i < size; ++i) expected[order[i] += shift] = host[i];
        array<int> positions(workers, order);
        auto target = array<T>::filled(workers, size + 4, 7);
        const array<T> copy = target;
        yoke::scatter(values, positions, target);
        ASSERT_TRUE(holds(target, expected));
        ASSERT_TRUE(holds(copy, std::vector<T>(size + 4, 7)));

        // One stray, or a run that goes on beyond the end.
        target = copy;
        if (round < 5)
            positions.set(round == 0 ? size - 1 : random() % size, round % 2 == 0 ? int(size + 4) : -1);
        else
            positions = yoke::iota(size, 5);
        ASSERT_TRUE(yoke::test::throws<yoke::argument_error>(
            [&] { yoke::scatter(values, positions, target); }, {"out of range"}));
        ASSERT_TRUE(holds(target, std::vector<T>(size + 4, 7)));
    }
}

TEST_P(binned_moves, scatter_runs_of_consecutive_positions_or_else_change_nothing) {
    const yoke::team workers = weighted_workers({1});
    for (const std::size_t size : {1, 511, 512, 513, 1536, 9001, 60'000, 300'000})
        expect_scatters_in_runs<std::uint32_t>(workers, size, 4000);
    expect_scatters_in_runs<std::int64_t>(workers, 5003, 3000);
}

TEST(large_moves, match_a_loop_with_the_built_in_tiles) {
    const yoke::team workers = yoke::team::matching("best")[0];
    if (workers[0].properties().kind == yoke::device_kind::cpu) GTEST_SKIP() << "only a GPU groups positions";
    setenv("YOKE_TUNING", "move_bin=65536", 1);
    expect_moves_like_a_loop<std::uint32_t>(workers, 3'000'001, 2'999'999);
    expect_moves_like_a_loop<std::int64_t>(workers, 1'000'003, 1'000'001);
    expect_moves_like_a_loop<std::uint8_t>(workers, 3'000'001, 2'999'999);
    expect_scatters_in_runs<std::uint32_t>(workers, 4'000'001, 50'000);
    unsetenv("YOKE_TUNING");
    expect_scatters_in_runs<std::uint8_t>(workers, 1'000'003, 50'000);
    expect_scatters_in_runs<double>(workers, 1'000'003, 50'000);
}

} // namespace
