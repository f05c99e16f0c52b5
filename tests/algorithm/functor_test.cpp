// What may be passed as an operator, comparison or transform.
#include "algorithm/breadth.hpp"

#include <complex>

namespace {

using yoke::array;
using yoke::test::throws;
using yoke::test::weighted_workers;

/// With no elements an operator is judged, but no kernel is built.
template <class T, class Operation>
testing::AssertionResult is_refused(const Operation& operation) {
    return throws<yoke::argument_error>([&] { yoke::reduce(array<T>(), T{}, operation); },
                                        {"not associative"});
}

TEST(operators, a_reduction_that_would_depend_on_the_split_is_refused_with_proof_and_a_way_out) {
    const array<int> x(weighted_workers({1, 1}), {2, 8, 16});
    EXPECT_TRUE(
        throws<yoke::argument_error>([&] { yoke::reduce(x, 1024, std::minus<>()); },
                                     {"op(op(2, 3), 2) is -3", "op(2, op(3, 2)) is 1", "start - sum(x)"}));
    EXPECT_TRUE(throws<yoke::argument_error>([&] { yoke::reduce(x, 1024, std::divides<>()); },
                                             {"not associative", "start / product(x)"}));
}

TEST(operators, every_call_that_groups_refuses_one_that_is_not_associative) {
    const array<int> x;
    const std::minus<> minus;
    const auto refuses = [](const auto& call) {
        return throws<yoke::argument_error>(call, {"not associative"});
    };
    EXPECT_TRUE(refuses([&] { yoke::transform_reduce(x, 0, minus, std::negate<>()); }));
    EXPECT_TRUE(refuses([&] { yoke::inner_product(x, x, 0, minus, std::multiplies<>()); }));
    EXPECT_TRUE(refuses([&] { (void)yoke::inclusive_scan(x, minus); }));
    EXPECT_TRUE(refuses([&] { (void)yoke::exclusive_scan(x, 0, minus); }));
    EXPECT_TRUE(refuses([&] { (void)yoke::inclusive_scan_by_key(x, x, minus); }));
    EXPECT_TRUE(refuses([&] { (void)yoke::exclusive_scan_by_key(x, x, 0, minus); }));
    EXPECT_TRUE(refuses([&] { (void)yoke::reduce_by_key(x, x, minus); }));
    EXPECT_EQ(yoke::inner_product(x, x, 7, std::plus<>(), minus), 7);
}

TEST(operators, plain_arithmetic_that_is_not_associative_is_refused) {
    EXPECT_TRUE(is_refused<std::uint8_t>(std::minus<>()));
    EXPECT_TRUE(is_refused<float>(std::divides<>()));
    EXPECT_TRUE(is_refused<std::complex<float>>(std::minus<>()));
    EXPECT_TRUE(is_refused<std::complex<float>>(std::divides<>()));
    EXPECT_TRUE(is_refused<int>(std::modulus<>()));
    EXPECT_TRUE(is_refused<int>(std::less<>()));
    EXPECT_TRUE(is_refused<int>(std::greater_equal<>()));
    EXPECT_TRUE(is_refused<int>(std::equal_to<>()));
    EXPECT_TRUE(is_refused<int>(std::not_equal_to<>()));
    EXPECT_TRUE(is_refused<bool>(std::greater<>()));
    EXPECT_TRUE(is_refused<int>([](auto a, auto b) { return b - a; }));
    EXPECT_TRUE(is_refused<int>([](auto a, auto b) { return a + b * b; }));
    EXPECT_TRUE(is_refused<int>([](auto a, auto b) { return a + (b > 0); }));
    EXPECT_TRUE(is_refused<int>([](auto a, auto b) { return (a + b) / 2; }));
    EXPECT_TRUE(is_refused<int>([](auto a, auto b) { return (a << 1) | b; }));
    EXPECT_TRUE(is_refused<int>([](auto a, auto b) { return (a * 31 + b) % 1009; }));
    EXPECT_TRUE(is_refused<float>([](auto a, auto b) { return 0.9F * a + 0.1F * b; }));
    EXPECT_TRUE(is_refused<float>([](auto a, auto b) { return yoke::pow(a, b); }));
}

TEST(operators, those_that_are_associative_on_the_values_they_are_meant_for_are_taken) {
    EXPECT_FALSE(is_refused<std::int8_t>(std::multiplies<>()));
    EXPECT_FALSE(is_refused<std::complex<float>>(std::multiplies<>()));
    EXPECT_FALSE(is_refused<int>(std::logical_and<>()));
    EXPECT_FALSE(is_refused<bool>(std::not_equal_to<>()));
    EXPECT_FALSE(is_refused<bool>(std::minus<>()));
    EXPECT_FALSE(is_refused<int>([](auto a, auto b) { return a - -b - 1; }));
    EXPECT_FALSE(is_refused<int>([](auto a, auto b) { return a * b % 7; }));
    EXPECT_FALSE(is_refused<int>([](auto a, auto b) { return a + b - (a + b >= 5) * 5; }));
    EXPECT_FALSE(is_refused<int>([](auto a, auto b) { return a + b - (a + b) / 5 * 4; }));
    EXPECT_FALSE(is_refused<float>([](auto a, auto b) { return yoke::max(a + b - 20, 0); }));
    EXPECT_FALSE(is_refused<float>([](auto a, auto b) { return a + b - a * b; }));
    EXPECT_FALSE(is_refused<float>([](auto a, auto b) { return (a + b) / (1 + a * b); }));
    EXPECT_FALSE(is_refused<float>([](auto a, auto b) { return (a * 0.1F + b * 0.1F) * 10; }));
}

TEST(typed_functors, are_operators) {
    const array<int> x(weighted_workers({1, 2}), {3, 1, 4, 1, 5});
    EXPECT_EQ(yoke::reduce(x, 7, std::plus<int>()), 21);
    EXPECT_EQ(yoke::inner_product(x, x, 7, std::plus<int>(), std::multiplies<int>()), 59);
    EXPECT_TRUE(is_refused<int>(std::minus<int>()));
    EXPECT_TRUE(is_refused<double>(std::divides<double>()));
    EXPECT_FALSE(is_refused<std::complex<float>>(std::plus<std::complex<float>>()));
}

TEST(typed_functors, convert_their_operands_and_results_as_on_the_host) {
    const std::vector<float> host{2.75F, 0.1F, 2.25F, -1.5F, 0.9F};
    array<float> x(weighted_workers({1}), host);
    const array wrapped = yoke::transform(x, x * 40, std::plus<std::int8_t>());
    static_assert(std::is_same_v<decltype(wrapped), const array<std::int8_t>>);
    EXPECT_EQ(wrapped[0], 112);
    EXPECT_EQ(yoke::argmin(x, std::greater<int>()), 0U);
    EXPECT_EQ(yoke::upper_bound(x.slice(1, 3), 0.1, std::less<double>()), 0U); // 0.1 is less than 0.1F.

    std::vector<float> expected = host;
    std::ranges::stable_sort(expected, [](float a, float b) { return int(a) > int(b); });
    yoke::sort(x, std::greater<int>());
    EXPECT_EQ(x.to_vector(), expected);
}

/// The kernels are those of the transparent functors, which have tests of their own. So this need only
/// compile.
[[maybe_unused]] void pass_typed_functors_everywhere(array<int>& x) {
    const std::greater<int> greater;
    const std::equal_to<int> equal;
    const std::bit_xor<int> op;
    x = yoke::generate(1, std::negate<int>()) + yoke::transform(x, std::bit_not<int>());
    x = yoke::adjacent_difference(x, std::minus<int>());
    x = yoke::exclusive_scan_by_key(x, yoke::inclusive_scan(x, op), 0, op);
    x = yoke::reduce_by_key(x, x, op, equal).values;
    x = yoke::set_union(x, x, greater) + yoke::upper_bound(x, x, greater) +
        yoke::binary_search(x, x, greater);
    x = yoke::find_if(x, std::logical_not<int>()) + yoke::argmax(x, greater) + yoke::mismatch(x, x, equal);
    x = yoke::is_sorted(x, greater) && yoke::binary_search(x, 1, greater) &&
        yoke::lexicographical_compare(x, x, greater) && yoke::prev_permutation(x, greater) &&
        yoke::next_permutation(x, greater);
    yoke::unique(x, equal);
    yoke::nth_element(x, 0, greater);
    yoke::sort_by_key(x, x, greater);
}

} // namespace
