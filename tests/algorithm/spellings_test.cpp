// The spellings of docs/migrating.md that are made of other calls, against the standard library.
#include "algorithm/breadth.hpp"

#include <iterator>

namespace {

using yoke::array;
using yoke::test::for_random_arrays;
using yoke::test::ints;

constexpr auto is_small = [](auto a) { return a < 2; };
constexpr auto twice = [](auto a) { return 2 * a; };

TEST(spellings, of_the_copying_algorithms_leave_their_input_alone) {
    for_random_arrays([](const array<int>& x, const ints& host, std::mt19937& /*random*/) {
        ints expected(host.size());
        array<int> y = yoke::where(x == 0, 9, x);
        std::ranges::replace_copy(host, expected.begin(), 0, 9);
        EXPECT_EQ(y.to_vector(), expected);

        y = yoke::reversed(x);
        std::ranges::reverse_copy(host, expected.begin());
        EXPECT_EQ(y.to_vector(), expected);

        y = x;
        yoke::rotate(y, host.size() / 3);
        std::ranges::rotate_copy(host, host.begin() + std::ssize(host) / 3, expected.begin());
        EXPECT_EQ(y.to_vector(), expected);

        y = x;
        yoke::unique(y);
        expected.erase(std::ranges::unique_copy(host, expected.begin()).out, expected.end());
        EXPECT_EQ(y.to_vector(), expected);

        ints small;
        ints large;
        std::ranges::partition_copy(host, std::back_inserter(small), std::back_inserter(large), is_small);
        EXPECT_EQ(yoke::copy_if(x, !is_small(x)).to_vector(), large);
        std::ranges::transform(small, small.begin(), twice);
        EXPECT_EQ(yoke::copy_if(twice(x), is_small(x)).to_vector(), small);
        EXPECT_EQ(x.to_vector(), host);
    });
}

TEST(spellings, of_the_algorithms_on_part_of_a_range_change_only_that) {
    for_random_arrays([](array<int> x, ints host, std::mt19937& /*random*/) {
        const std::size_t half = host.size() / 2;
        int* const middle = host.data() + half;
        x = twice(x);
        x.assign(0, twice(x.slice(0, half)));
        std::ranges::for_each(host, [](int& a) { a *= 2; });
        std::for_each_n(host.begin(), half, [](int& a) { a *= 2; });
        EXPECT_EQ(x.to_vector(), host);

        std::sort(host.data(), middle);
        x.copy_from(host);
        x.assign(half, yoke::generate(host.size() - half, twice));
        std::generate_n(middle, host.size() - half, [i = 0]() mutable { return 2 * i++; });
        x = yoke::merge(x.slice(0, half), x.slice(half, x.size()));
        std::inplace_merge(host.data(), middle, host.data() + host.size());
        EXPECT_EQ(x.to_vector(), host);
    });
}

} // namespace
