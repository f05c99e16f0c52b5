#include "algorithm/breadth.hpp"
#include "fault_layer/faults.hpp"

#include <yoke/ocl.hpp>

namespace {

using yoke::array;
using yoke::test::for_random_arrays;
using yoke::test::ints;
using yoke::test::position;
using yoke::test::random_ints;
using yoke::test::throws;
using yoke::test::weighted_workers;

TEST(move, copy_fill_iota_and_generate_match_the_standard_library) {
    for_random_arrays([](array<int> x, ints host, std::mt19937& /*random*/) {
        const std::size_t third = host.size() / 3;
        x.assign(0, x.slice(host.size() - third, host.size()));
        std::copy_n(host.data() + host.size() - third, third, host.begin());
        x.assign(third, yoke::constant(third, 7));
        std::fill_n(host.data() + third, third, 7);
        EXPECT_EQ(x.to_vector(), host);

        x = yoke::iota(host.size(), -3);
        std::iota(host.begin(), host.end(), -3);
        EXPECT_EQ(x.to_vector(), host);

        x = yoke::generate(host.size(), [](auto i) { return i * i; });
        std::generate(host.begin(), host.end(), [i = -1]() mutable { return ++i, i * i; });
        EXPECT_EQ(x.to_vector(), host);
    });
}

TEST(move, transform_replace_and_adjacent_difference_match_the_standard_library) {
    for_random_arrays([](array<int> x, ints host, std::mt19937& /*random*/) {
        const auto twice = [](auto a) { return 2 * a; };
        x = yoke::transform(yoke::transform(x, twice), x, std::minus<>());
        EXPECT_EQ(x.to_vector(), host);

        yoke::replace(x, 0, 5);
        std::ranges::replace(host, 0, 5);
        EXPECT_EQ(x.to_vector(), host);

        std::adjacent_difference(host.begin(), host.end(), host.begin());
        EXPECT_EQ(yoke::adjacent_difference(x).to_vector(), host);

        const array<std::int8_t> bytes = x;
        std::vector<std::int8_t> mixed = bytes.to_vector();
        std::adjacent_difference(mixed.begin(), mixed.end(), mixed.begin());
        EXPECT_EQ(yoke::adjacent_difference(bytes).to_vector(), mixed);
    });
}

TEST(move, reverse_rotate_and_swap_ranges_match_the_standard_library) {
    for_random_arrays([](array<int> x, ints host, std::mt19937& random) {
        yoke::reverse(x);
        std::ranges::reverse(host);
        EXPECT_EQ(x.to_vector(), host);

        const std::size_t middle = random() % (host.size() + 1);
        yoke::rotate(x, middle);
        std::rotate(host.data(), host.data() + middle, host.data() + host.size());
        EXPECT_EQ(x.to_vector(), host);

        const std::size_t third = host.size() / 3;
        yoke::swap_ranges(x, 0, x, 2 * third, third);
        std::swap_ranges(host.data(), host.data() + third, host.data() + 2 * third);
        EXPECT_EQ(x.to_vector(), host);
    });
}

void expect_right_gather_and_scatter(const array<int>& x, const ints& host, std::mt19937& random) {
    ints order(host.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    const array<int> positions(x.team(), order);
    ints expected;
    for (const int from : order) expected.push_back(host[from]);
    array<int> moved = yoke::gather(x, positions);
    EXPECT_EQ(moved.to_vector(), expected);

    yoke::scatter(moved, positions, moved);
    EXPECT_EQ(moved.to_vector(), host);

    yoke::scatter_if(-1, yoke::where(x == 0, positions, -5), x == 0, moved);
    expected = host;
    for (std::size_t i = 0; i < host.size(); ++i)
        if (host[i] == 0) expected[order[i]] = -1;
    EXPECT_EQ(moved.to_vector(), expected);
}

TEST(move, gather_and_scatter_match_a_loop) {
    for_random_arrays(expect_right_gather_and_scatter);
}

TEST(move, gather_and_scatter_match_a_loop_with_several_elements_for_each_item_as_on_a_gpu) {
    if (yoke::test::ran_with_faults()) return;
    yoke::test::faults::pose_as_discrete_gpu(nullptr);
    setenv("YOKE_KERNELS", "cpu", 1); // The other kernels are not in question.
    std::mt19937 random(4);
    for (const std::size_t size : {1, 256, 257, 1024, 1025, 2815}) {
        const ints host = random_ints(size, 3, random);
        expect_right_gather_and_scatter(array<int>(weighted_workers({1}), host), host, random);
    }
}

TEST(move, a_scatter_to_repeated_positions_keeps_whole_vectors_on_several_workers_and_allocations) {
    if (yoke::test::ran_with_faults()) return;
    yoke::test::faults::limit_allocation(nullptr,
                                         4096); // An allocation has room for the claims of half a part.
    using pair = std::array<std::uint8_t, 2>;
    constexpr std::size_t size = 5000;
    array<pair> target(weighted_workers({1, 4}), std::vector<pair>(size, {9, 9}));
    const auto i = yoke::indices(3 * size);
    yoke::scatter_if(yoke::zip<pair>(i / size, i / size), i % size, i % size % 7, target);
    const std::vector<pair> kept = target.to_vector();
    for (std::size_t place = 0; place < size; ++place) {
        ASSERT_EQ(kept[place][0], kept[place][1]) << place;
        ASSERT_TRUE(place % 7 == 0 ? kept[place][0] == 9 : kept[place][0] < 3) << place;
    }
}

TEST(move, gather_scatter_and_search_reach_across_several_allocations) {
    if (yoke::test::ran_with_faults()) return;
    yoke::test::faults::limit_allocation(nullptr, 4096);
    std::mt19937 random(3);
    const ints host = random_ints(2500, 1000, random);
    const array<int> x(weighted_workers({3, 1}), host);
    expect_right_gather_and_scatter(x, host, random);
    EXPECT_EQ(yoke::search(x, x.slice(1020, 1030)), 1020U);
}

TEST(move, a_lookup_by_positions_that_were_never_computed_is_an_error_and_reads_nothing_stray) {
    if (yoke::test::ran_with_faults()) return;
    const array<int> x(weighted_workers({1}), {1, 2, 3});
    auto positions = array<std::int64_t>::filled(x.team(), 64, std::int64_t{1} << 60);
    const auto look_up = [&] {
        using namespace yoke::detail;
        return array(expr_of<int>(looked_up(graph_of(x), graph_of(positions))))[63];
    };
    EXPECT_EQ(look_up(), 3);
    yoke::test::faults::fail_command({.call = "clEnqueueFillBuffer"});
    positions = 0;
    EXPECT_TRUE(throws<yoke::launch_error>(look_up));
}

TEST(move, a_position_out_of_range_is_refused_and_changes_nothing) {
    array<int> x(weighted_workers({1, 2, 4}), {1, 2, 3});
    using yoke::argument_error;
    for (const int wrong : {3, -1}) {
        const array<int> positions(x.team(), {0, wrong, 1, 2});
        const std::string value = "position " + std::to_string(wrong);
        EXPECT_TRUE(
            throws<argument_error>([&] { (void)yoke::gather(x, positions); }, {value, "index 1", "3 el"}));
        EXPECT_TRUE(throws<argument_error>([&] { yoke::scatter(9, positions, x); }, {"scatter", value}));
    }
    EXPECT_TRUE(throws<argument_error>([&] { (void)yoke::gather(array<int>(), x); }, {"0 elements"}));
    EXPECT_TRUE(throws<argument_error>([&] { yoke::scatter(x.slice(0, 2), x, x); }, {"3 and 2"}));
    EXPECT_TRUE(throws<argument_error>([&] { yoke::rotate(x, 4); }, {"4", "3"}));
    EXPECT_TRUE(throws<argument_error>([&] { yoke::swap_ranges(x, 0, x, 1, 2); }, {"overlap"}));
    EXPECT_TRUE(throws<argument_error>([&] { yoke::swap_ranges(x, 0, x, 2, 2); }, {"3 elements"}));
    EXPECT_EQ(x.to_vector(), (ints{1, 2, 3}));
}

TEST(search, the_find_family_matches_the_standard_library) {
    for_random_arrays([](const array<int>& x, const ints& host, std::mt19937& random) {
        const int value = host.empty() ? 0 : host[random() % host.size()];
        for (const int wanted : {value, -1}) {
            const auto is_it = [&](auto a) { return a == wanted; };
            EXPECT_EQ(yoke::find(x, wanted), position(host, std::ranges::find(host, wanted)));
            EXPECT_EQ(yoke::find_if(x, is_it), position(host, std::ranges::find_if(host, is_it)));
            EXPECT_EQ(yoke::find(!is_it(x)), position(host, std::ranges::find_if_not(host, is_it)));
            EXPECT_EQ(yoke::find_last(is_it(x)),
                      position(host, std::ranges::find_end(host, ints{wanted}).begin()));
            EXPECT_EQ(yoke::count(is_it(x)), std::size_t(std::ranges::count_if(host, is_it)));
            EXPECT_EQ(yoke::all(is_it(x)), std::ranges::all_of(host, is_it));
            EXPECT_EQ(yoke::any(is_it(x)), std::ranges::any_of(host, is_it));
            EXPECT_EQ(yoke::none(is_it(x)), std::ranges::none_of(host, is_it));
        }
        EXPECT_EQ(yoke::adjacent_find(x), position(host, std::ranges::adjacent_find(host)));
    });
}

TEST(search, a_long_input_is_searched_in_stretches_and_sampled_in_rounds) {
    const auto i = yoke::indices(weighted_workers({1, 2, 4}), 5'000'000);
    for (const std::int64_t first : {0, 76, 77, 78, 1'048'575, 1'048'576, 4'999'999, 5'000'000}) {
        EXPECT_EQ(yoke::find(i >= first), std::size_t(first));
        EXPECT_EQ(yoke::partition_point(i < first), std::size_t(first));
    }
}

TEST(search, patterns_and_runs_are_found_as_by_the_standard_library) {
    for_random_arrays([](const array<int>& x, const ints& host, std::mt19937& random) {
        for (const std::size_t length : {0, 1, 2, 5, 40}) {
            const ints pattern = length == 40 && host.size() >= 100
                                     ? ints(host.begin() + 10, host.begin() + 50)
                                     : random_ints(length, 2, random);
            const array<int> y(x.team(), pattern);
            EXPECT_EQ(yoke::search(x, y), position(host, std::ranges::search(host, pattern).begin()));
            EXPECT_EQ(yoke::find_end(x, y), position(host, std::ranges::find_end(host, pattern).begin()));
            EXPECT_EQ(yoke::search_n(x, length, 0),
                      position(host, std::search_n(host.begin(), host.end(), length, 0)));
        }
    });
}

TEST(search, bounds_of_one_value_and_of_many_match_the_standard_library) {
    for_random_arrays([](const array<int>& unsorted, ints host, std::mt19937& random) {
        if (host.size() == 2 || host.size() == 100) return; // Each depth of search is a kernel.
        std::ranges::sort(host);
        const array<int> x(unsorted.team(), host);
        ints wanted = random_ints(20, 1000, random);
        wanted.insert(wanted.end(), {-1, 0, 1, 2, 3, 1000});
        const array<int> y(x.team(), wanted);
        const auto [lower, upper] = yoke::equal_range(x, y);
        const auto lowers = array(lower).to_vector();
        const auto uppers = array(upper).to_vector();
        const auto found = array(yoke::binary_search(x, y)).to_vector();
        for (std::size_t i = 0; i < wanted.size(); ++i) {
            const auto tied = std::ranges::equal_range(host, wanted[i]);
            const std::pair expected(position(host, tied.begin()), position(host, tied.end()));
            EXPECT_EQ(std::pair(std::size_t(lowers[i]), std::size_t(uppers[i])), expected);
            EXPECT_EQ(found[i], !tied.empty());
            if (i < 19) continue;
            EXPECT_EQ(yoke::equal_range(x, wanted[i]), expected);
            EXPECT_EQ(yoke::binary_search(x, wanted[i]), !tied.empty());
        }
    });
}

TEST(search, the_default_order_is_that_of_sort_and_another_can_be_given) {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    const array<float> x(weighted_workers({1}), {-1, 0.0F, -0.0F, 0.1F, nan, nan});
    EXPECT_TRUE(yoke::is_sorted(x));
    EXPECT_FALSE(yoke::is_sorted(x, yoke::descending));
    EXPECT_TRUE(yoke::is_sorted(array<float>(-x), yoke::descending));
    EXPECT_TRUE(yoke::is_sorted(array<int>(x.team(), {9, 0, -4}), yoke::descending));
    EXPECT_EQ(yoke::equal_range(x, 0), std::pair(std::size_t{1}, std::size_t{3}));
    EXPECT_EQ(yoke::equal_range(x, nan), std::pair(std::size_t{4}, std::size_t{6}));
    EXPECT_TRUE(yoke::binary_search(x, 0.1));
    EXPECT_EQ(yoke::lower_bound(array<int>(x.team(), {9, 7, 7, 2}), 7, std::greater<>()), 1U);
    EXPECT_EQ(array(yoke::lower_bound(yoke::iota(9, 1), array<int>(x.team(), {4})))[0], 3);
}

TEST(compare, two_arrays_compare_as_in_the_standard_library) {
    for_random_arrays([](const array<int>& x, const ints& host, std::mt19937& random) {
        std::vector<ints> others(4, host);
        others[1].push_back(0);
        if (!host.empty()) others[2][random() % host.size()] += 1;
        std::ranges::shuffle(others[3], random);
        for (const ints& other : others) {
            const array<int> y(x.team(), other);
            EXPECT_EQ(yoke::equal(x, y), host == other);
            EXPECT_EQ(yoke::mismatch(x, y), position(host, std::ranges::mismatch(host, other).in1));
            EXPECT_EQ(yoke::lexicographical_compare(x, y), host < other);
            EXPECT_EQ(yoke::lexicographical_compare(y, x), other < host);
            EXPECT_EQ(yoke::is_permutation(x, y), std::ranges::is_permutation(host, other));
        }
    });
}

TEST(compare, order_is_judged_as_by_the_standard_library) {
    for_random_arrays([](array<int> x, ints host, std::mt19937& /*random*/) {
        const auto is_small = [](auto a) { return a < 2; };
        for (int round = 0; round < 2; ++round) {
            EXPECT_EQ(yoke::is_sorted(x), std::ranges::is_sorted(host));
            EXPECT_EQ(yoke::is_partitioned(is_small(x)), std::ranges::is_partitioned(host, is_small));
            std::ranges::sort(host);
            x.copy_from(host);
        }
        EXPECT_EQ(yoke::partition_point(is_small(x)),
                  position(host, std::ranges::partition_point(host, is_small)));
    });
}

TEST(compare, includes_counts_repeats_as_the_standard_library_does) {
    std::mt19937 random(5);
    for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 2, 4})})
        for (std::size_t round = 0; round < 60; ++round) {
            ints whole = random_ints(12, 4, random);
            ints part = random_ints(round % 15, 4, random);
            std::ranges::sort(whole);
            std::ranges::sort(part);
            EXPECT_EQ(yoke::includes(array<int>(workers, whole), array<int>(workers, part)),
                      std::ranges::includes(whole, part));
        }
}

TEST(compare, permutations_follow_one_another_as_in_the_standard_library) {
    for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 2, 4})})
        for (ints host : {ints{}, ints{4}, ints{1, 2, 2, 3}}) {
            array<int> x(workers, host);
            for (int step = 0; step < 26; ++step) {
                EXPECT_EQ(step < 13 ? yoke::next_permutation(x) : yoke::prev_permutation(x),
                          step < 13 ? std::next_permutation(host.begin(), host.end())
                                    : std::prev_permutation(host.begin(), host.end()));
                ASSERT_EQ(x.to_vector(), host);
            }
        }
}

} // namespace
