#include "algorithm/kernel_forms.hpp"
#include "fault_layer/faults.hpp"
#include "support/expect.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

namespace {

using yoke::array;
using yoke::test::for_many_inputs;
using yoke::test::holds;
using yoke::test::weighted_workers;
using words = std::vector<std::uint32_t>;

YOKE_IN_EACH_SHAPE(merges);

/// Words with the same low byte are tied, and their other bytes show stability.
constexpr auto by_low_byte = [](const auto& a, const auto& b) { return (a & 255U) > (b & 255U); };

words sorted_by_low_byte(const words& values) {
    std::vector<words> ties(256);
    for (const std::uint32_t value : values) ties[~value & 255].push_back(value);
    words sorted;
    for (const words& tied : ties) sorted.insert(sorted.end(), tied.begin(), tied.end());
    return sorted;
}

words numbered(words values) {
    for (std::uint32_t i = 0; i < values.size(); ++i) values[i] = (values[i] & 255) | i << 8;
    return values;
}

TEST_P(merges, a_sort_with_a_comparison_is_stable) {
    for_many_inputs<std::uint32_t>([](const yoke::team& workers, const words& values) {
        const words host = numbered(values);
        array<std::uint32_t> x(workers, host);
        const auto shares = x.shares();
        yoke::sort(x, by_low_byte);
        EXPECT_TRUE(holds(x, sorted_by_low_byte(host)));
        EXPECT_EQ(x.shares(), shares);
    });
}

TEST_P(merges, the_first_input_wins_ties) {
    for_many_inputs<std::uint32_t>([](const yoke::team& workers, const words& values) {
        const words host = numbered(values);
        const auto middle = host.begin() + std::ptrdiff_t(host.size() / 3);
        const array<std::uint32_t> a(workers, sorted_by_low_byte({host.begin(), middle}));
        const array<std::uint32_t> b(workers, sorted_by_low_byte({middle, host.end()}));
        EXPECT_TRUE(holds(yoke::merge(a, b, by_low_byte), sorted_by_low_byte(host)));
    });
}

/// The bits of the elements, in an order of their own.
template <class T>
words as_a_set(const std::vector<T>& values) {
    words bits(values.size());
    std::ranges::transform(values, bits.begin(), [](T value) { return std::bit_cast<std::uint32_t>(value); });
    std::ranges::sort(bits);
    return bits;
}

TEST_P(merges, unsorted_input_keeps_its_elements) {
    for_many_inputs<std::uint32_t>([](const yoke::team& workers, const words& values) {
        const words host = numbered(values);
        const array<std::uint32_t> x(workers, host);
        const std::size_t middle = host.size() / 3;
        EXPECT_TRUE(
            as_a_set(yoke::merge(x.slice(0, middle), x.slice(middle, x.size()), by_low_byte).to_vector()) ==
            as_a_set(host));
    });
}

/// `a < b` for 0, `a <= b` for 1, and else a coin for each pair. All are one kernel.
auto disorder(std::uint32_t kind) {
    return [kind](const yoke::expr<float>& a, const yoke::expr<float>& b) {
        const auto coin =
            (yoke::cast<std::uint32_t>(a) * 40'503U + yoke::cast<std::uint32_t>(b)) * 2'654'435'761U;
        return (a < b && kind < 2) || (a == b && kind == 1) || (coin >> 31 && kind == 2);
    };
}

std::vector<float> floats_with_nans(std::size_t size, std::mt19937_64& random) {
    std::vector<float> values(size);
    for (float& value : values) value = random() % 8 == 0 ? NAN : float(random() % size);
    return values;
}

TEST_P(merges, a_sort_by_what_is_no_order_keeps_its_elements) {
    std::mt19937_64 random(5);
    for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 2, 4})})
        for (const std::size_t size : {2, 100, 193, 4100, 70'001})
            for (const std::uint32_t kind : {0, 1, 2}) {
                const std::vector<float> host = floats_with_nans(size, random);
                array<float> x(workers, host);
                yoke::sort(x, disorder(kind));
                EXPECT_TRUE(as_a_set(x.to_vector()) == as_a_set(host))
                    << size << " elements of kind " << kind << " on " << workers.size();
            }
}

TEST(merge_sort, by_key_keeps_every_pair_among_nans) {
    std::mt19937_64 random(6);
    const std::vector<float> host = floats_with_nans(70'001, random);
    const array<float> x(weighted_workers({1}), host);
    array<float> keys = x;
    array<float> values = x;
    yoke::sort_by_key(keys, values, disorder(0));
    EXPECT_TRUE(as_a_set(keys.to_vector()) == as_a_set(host));
    EXPECT_TRUE(holds(values, keys.to_vector()));
}

TEST(merge_sort, by_key_moves_the_values_and_keeps_ties_in_order) {
    for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 1, 1})}) {
        array<int> keys(workers, {2, 1, 2, 1, 3});
        array<int> values(workers, {0, 1, 2, 3, 4});
        array<int> longer(workers, 6);
        EXPECT_TRUE(yoke::test::throws<yoke::argument_error>(
            [&] { yoke::sort_by_key(keys, longer, std::greater{}); }, {"5", "6"}));
        yoke::sort_by_key(keys, values, std::greater{});
        EXPECT_TRUE(holds(keys, {3, 2, 2, 1, 1}));
        EXPECT_TRUE(holds(values, {4, 0, 2, 1, 3}));
    }
    array<int> none;
    yoke::sort_by_key(none, none, std::greater{});
    EXPECT_TRUE(none.empty());
}

TEST(merge, by_default_puts_nans_last) {
    const yoke::team workers = weighted_workers({1, 1, 1});
    EXPECT_TRUE(holds(yoke::merge(array<float>(workers, {0, 2, NAN}), array<float>(workers, {-0.0F, 1, 3})),
                      {0, -0.0F, 1, 2, 3, NAN}));
}

TEST(merge, refuses_other_teams_and_takes_no_elements) {
    const array<int> here(weighted_workers({1}), {1, 2});
    const array<int> there(weighted_workers({1, 1}), {1, 2});
    EXPECT_TRUE(yoke::test::throws<yoke::argument_error>([&] { (void)yoke::merge(here, there); },
                                                         {"different teams"}));
    array<int> none;
    yoke::sort(none, std::less{});
    EXPECT_TRUE(yoke::merge(none, none).empty());
    EXPECT_TRUE(holds(yoke::set_union(none, here), {1, 2}));
    EXPECT_TRUE(holds(yoke::set_symmetric_difference(here, none), {1, 2}));
    EXPECT_TRUE(yoke::set_intersection(here, none).empty());
}

void expect_standard_set_operations(const yoke::team& workers, const words& host_a, const words& host_b) {
    const auto on_host = [&](auto operation) {
        words result;
        operation(host_a, host_b, std::back_inserter(result), by_low_byte);
        return result;
    };
    const array<std::uint32_t> a(workers, host_a);
    const array<std::uint32_t> b(workers, host_b);
    EXPECT_TRUE(holds(yoke::set_intersection(a, b, by_low_byte), on_host(std::ranges::set_intersection)));
    EXPECT_TRUE(holds(yoke::set_difference(a, b, by_low_byte), on_host(std::ranges::set_difference)));
    EXPECT_TRUE(holds(yoke::set_union(a, b, by_low_byte), on_host(std::ranges::set_union)));
    EXPECT_TRUE(holds(yoke::set_symmetric_difference(a, b, by_low_byte),
                      on_host(std::ranges::set_symmetric_difference)));
    EXPECT_EQ(yoke::includes(a, b, by_low_byte), std::ranges::includes(host_a, host_b, by_low_byte));
}

words sorted_words(std::size_t size, yoke::test::spread kind, std::mt19937_64& random) {
    words values = yoke::test::some_values<std::uint32_t>(size, kind, random);
    if (kind != yoke::test::spread::random)
        for (std::uint32_t& value : values) value &= 3; // So that two inputs share long runs.
    return sorted_by_low_byte(numbered(values));
}

TEST_P(merges, set_operations_treat_repeats_as_the_standard_library_does) {
    using enum yoke::test::spread;
    std::mt19937_64 draws(2);
    for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 2, 4})})
        for (const auto& [a_size, b_size] :
             {std::pair(1, 1), {600, 500}, {9, 5000}, {5000, 9}, {513, 512}, {20'000, 17'000}})
            for (const auto kind : {random, skewed, constant}) {
                SCOPED_TRACE(testing::Message() << a_size << " and " << b_size << " of spread " << int(kind));
                const words a = sorted_words(a_size, kind, draws);
                expect_standard_set_operations(workers, a, sorted_words(b_size, kind, draws));
            }
}

TEST(set_operations, reach_across_several_allocations) {
    if (yoke::test::ran_with_faults()) return;
    yoke::test::faults::limit_allocation(nullptr, 4096);
    std::mt19937_64 random(3);
    const words a = sorted_words(1100, yoke::test::spread::random, random);
    const words b = sorted_words(700, yoke::test::spread::random, random);
    words expected;
    std::ranges::set_intersection(a, b, std::back_inserter(expected), by_low_byte);
    const yoke::scoped_team use(weighted_workers({1}));
    EXPECT_TRUE(holds(yoke::set_intersection(array<std::uint32_t>(a), array<std::uint32_t>(b), by_low_byte),
                      expected));
}

TEST(set_operations, take_slices_and_expressions_and_put_nans_last) {
    const array<float> x(weighted_workers({1, 1, 1}), {9, -1, 0, 2, 2, NAN, NAN});
    const array<float> y(x.team(), {5, 5, -0.0F, 2, NAN});
    EXPECT_TRUE(holds(yoke::set_intersection(x.slice(1, 7), y.slice(2, 5)), {0, 2, NAN}));
    EXPECT_TRUE(yoke::includes(x.slice(1, 7), y.slice(2, 5)));
    EXPECT_FALSE(yoke::includes(x.slice(1, 7), y.slice(2, 5) + 1));
}

struct trade {
    int desk;
    float value;
    int id;
};
YOKE_STRUCT(trade, desk, value, id);

TEST_P(merges, structs_are_sorted_by_a_member) {
    std::vector<trade> host;
    std::vector<trade> expected;
    for (int id = 0; id < 900; ++id) {
        host.push_back({id % 3, 0.5F, id});
        expected.push_back({id / 300, 0.5F, id % 300 * 3 + id / 300});
    }
    array<trade> trades(weighted_workers({1, 2, 4}), host);
    yoke::sort(trades,
               [](const auto& a, const auto& b) { return field(a, &trade::desk) < field(b, &trade::desk); });
    EXPECT_TRUE(holds(trades, expected));
}

TEST(structs, are_chosen_partitioned_and_sorted_by_key) {
    const trade a{2, 1.5F, 0};
    const trade b{1, 2.5F, 1};
    const trade c{1, 3.5F, 2};
    for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 1, 1})}) {
        const array<trade> trades(workers, {a, b, c});
        array<int> desks = field(trades, &trade::desk);
        EXPECT_TRUE(holds(yoke::copy_if(trades, desks == 1), {b, c}));
        EXPECT_TRUE(yoke::copy_if(trades, desks == 7).empty());
        array<trade> changed = trades;
        EXPECT_EQ(yoke::partition(changed, desks == 1), 2U);
        EXPECT_TRUE(holds(changed, {b, c, a}));
        changed = trades;
        const auto by_desk = [](const auto& x, const auto& y) {
            return field(x, &trade::desk) < field(y, &trade::desk);
        };
        yoke::nth_element(changed, 1, by_desk);
        EXPECT_TRUE(holds(changed, {b, c, a}));
        const auto [first_trades, totals] = yoke::reduce_by_key(
            trades, desks, std::plus{}, [&](const auto& x, const auto& y) { return !by_desk(y, x); });
        EXPECT_TRUE(holds(first_trades, {a, b}));
        EXPECT_TRUE(holds(totals, {2, 2}));
        changed = trades;
        yoke::sort_by_key(desks, changed);
        EXPECT_TRUE(holds(changed, {b, c, a}));
        yoke::unique(changed, [](const auto& x, const auto& y) {
            return field(x, &trade::desk) == field(y, &trade::desk);
        });
        EXPECT_TRUE(holds(changed, {b, a}));
    }
}

TEST(shuffle, is_the_same_permutation_on_any_team_and_another_at_each_draw) {
    std::vector<int> host(1000);
    std::iota(host.begin(), host.end(), 0);
    array<int> alone(weighted_workers({1}), host);
    array<int> shared(weighted_workers({1, 2, 4}), host);
    yoke::random_stream random(5);
    yoke::random_stream same = random;
    yoke::shuffle(alone, random);
    yoke::shuffle(shared, same);
    const std::vector<int> first = alone.to_vector();
    EXPECT_TRUE(holds(shared, first));
    EXPECT_TRUE(std::ranges::is_permutation(first, host));
    // The first half's mean is 499.5, with a deviation of 9.1.
    EXPECT_NEAR(std::accumulate(first.begin(), first.begin() + 500, 0) / 500.0, 499.5, 40);
    alone.copy_from(host);
    yoke::shuffle(alone, random);
    EXPECT_NE(alone.to_vector(), first);
}

} // namespace
