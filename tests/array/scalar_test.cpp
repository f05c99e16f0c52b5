// Examples of the rules for scalars. Where they can, they use the kernels of scalar_property_test.cpp.
#include "support/expect.hpp"
#include "support/teams.hpp"

#include <yoke/ocl.hpp>
#include <yoke/yoke.hpp>

#include <array>
#include <climits>
#include <cmath>
#include <complex>
#include <functional>
#include <numeric>

namespace scalar_types {

struct order {
    int desk;
    float value;
};
YOKE_STRUCT(order, desk, value);

} // namespace scalar_types

namespace {

using yoke::argument_error;
using yoke::array;
using yoke::test::best_workers;
using yoke::test::throws;
using counts = std::vector<std::uint64_t>;

TEST(scalar, that_no_element_equals_is_neither_removed_nor_replaced) {
    const double fraction = 2.5;
    array<int> ints(best_workers(1), {1, 2, 3, 2});
    yoke::remove(ints, fraction);
    EXPECT_EQ(ints.to_vector(), (std::vector{1, 2, 3, 2}));

    int too_large = 300;
    array<std::uint8_t> bytes(best_workers(1), {44, 1, 200});
    yoke::replace(bytes, too_large, 7);
    EXPECT_EQ(bytes.to_vector(), (std::vector<std::uint8_t>{44, 1, 200}));

    enum { wraps_to_one = 257, answer = 200 };
    yoke::replace(bytes, wraps_to_one, 7);
    yoke::replace(bytes, answer, {});
    EXPECT_EQ(bytes.to_vector(), (std::vector<std::uint8_t>{44, 1, 0}));
}

TEST(scalar, beside_floats_is_rounded_but_not_to_zero_or_infinity) {
    const array<float> x(best_workers(1), {0, 0.1F, INFINITY});
    EXPECT_EQ(yoke::find(x, 0.1), 1U);
    EXPECT_EQ(yoke::find(x, 1e-300), 3U);
    EXPECT_EQ(yoke::find(x, 1e300), 3U);
}

TEST(scalar, beyond_the_range_of_integers_is_stored_as_the_nearest_and_nan_as_zero) {
    array<int> ints(best_workers(1), 3);
    const std::vector<double> values{1e30, NAN, 300};
    ints = values[0];
    EXPECT_EQ(ints[2], INT_MAX);
    ints = values[1];
    EXPECT_EQ(ints[2], 0);
    array<std::uint8_t> bytes(best_workers(1), 3);
    bytes = values[2];
    EXPECT_EQ(bytes[2], 255);
}

TEST(scalar, that_starts_a_reduction_does_not_narrow_the_elements) {
    const array<float> halves(best_workers(1), {0.5F, 0.5F, 0.5F});
    EXPECT_EQ(yoke::reduce(halves, 1, std::plus{}), 2.5F);
    EXPECT_TRUE((std::is_same_v<decltype(yoke::reduce(yoke::indices(3), 0, std::plus{})), std::int64_t>));
    EXPECT_TRUE((std::is_same_v<decltype(yoke::reduce(halves, 0.0, std::plus{})), double>));
}

TEST(scalar, of_a_saturating_sum_takes_the_type_of_the_elements) {
    array<std::uint8_t> bytes(best_workers(1), {200, 10});
    bytes = yoke::add_sat(bytes, 100);
    EXPECT_EQ(bytes.to_vector(), (std::vector<std::uint8_t>{255, 110}));
    EXPECT_TRUE(throws<argument_error>([&] { yoke::sub_sat(bytes, -1); }, {"sub_sat", "-1", "0 to 255"}));
}

TEST(scalar, that_is_no_count_or_exponent_is_refused) {
    const array<float> x(best_workers(1), 3);
    yoke::random_stream random(1);
    const int minus_two = -2;
    const auto is_refused = [](const auto& call) { return throws<argument_error>(call, {"-2"}); };
    EXPECT_TRUE(is_refused([&] { array<char>(x.team(), minus_two); }));
    EXPECT_TRUE(is_refused([&] { yoke::indices(minus_two); }));
    EXPECT_TRUE(is_refused([&] { yoke::constant(minus_two, 1); }));
    EXPECT_TRUE(is_refused([&] { yoke::strided(x, minus_two); }));
    EXPECT_TRUE(is_refused([&] { yoke::search_n(x, minus_two, 0); }));
    EXPECT_TRUE(is_refused([&] { (void)yoke::top_k(x, minus_two); }));
    EXPECT_TRUE(is_refused([&] { (void)yoke::histogram(x, minus_two, 0, 1); }));
    EXPECT_TRUE(is_refused([&] { random.normal(minus_two); }));
    EXPECT_EQ(random.draw(), 0U);
    EXPECT_TRUE(throws<argument_error>([&] { yoke::ldexp(x, 1LL << 32); }, {"ldexp", "4294967296"}));
}

TEST(histogram, of_integers_takes_fractional_edges) {
    const array<int> dice(best_workers(1), {1, 2, 3, 4, 5, 6});
    const double half = 0.5;
    EXPECT_EQ(yoke::histogram(dice, 6, half, 6 + half).to_vector(), counts(6, 1));
}

TEST(histogram, takes_the_whole_range_of_64_bits) {
    constexpr std::uint64_t middle = std::uint64_t{1} << 63;
    const array<std::uint64_t> x(best_workers(1), {0, middle - 1, middle, UINT64_MAX - 1, UINT64_MAX});
    EXPECT_EQ(yoke::histogram(x, 2, 0, UINT64_MAX).to_vector(), (counts{2, 2}));
}

TEST(histogram, puts_a_float_that_lies_on_an_edge_above_it) {
    std::vector<float> host(41 * 41);
    std::iota(host.begin(), host.end(), 0.0F);
    EXPECT_EQ(yoke::histogram(array<float>(best_workers(1), host), 41, 0, 41 * 41).to_vector(),
              counts(41, 41));
}

TEST(components, are_promoted_as_plain_numbers_are) {
    array<cl_uchar4> bytes(best_workers(1), {cl_uchar4{{200, 5, 0, 255}}});
    const array<cl_uchar4> halves = bytes * 0.5F;
    EXPECT_EQ(std::to_array(halves[0].s), (std::array<cl_uchar, 4>{100, 2, 0, 127}));
    bytes = yoke::where(bytes == 300, bytes, (bytes + bytes) / 4 + bytes * 0.25F + 0.25F * bytes + 1);
    EXPECT_EQ(std::to_array(bytes[0].s), (std::array<cl_uchar, 4>{201, 5, 1, 255}));

    array<cl_int4> ints(best_workers(1), {cl_int4{{10, -10, 1, INT_MAX}}});
    ints *= 1.5;
    EXPECT_EQ(std::to_array(ints[0].s), (std::array{15, -15, 1, INT_MAX}));
}

template <class A, class B>
using product_t = yoke::value_t<decltype(std::declval<A>() * std::declval<B>())>;

TEST(components, keep_their_type_unless_they_are_promoted) {
    using std::complex;
    EXPECT_TRUE((std::is_same_v<product_t<array<cl_float4>, double>, cl_float4>));
    EXPECT_TRUE((std::is_same_v<product_t<array<cl_int4>, double>, std::array<double, 4>>));
    EXPECT_TRUE((std::is_same_v<product_t<array<complex<float>>, array<double>>, complex<double>>));
    EXPECT_TRUE((std::is_same_v<product_t<array<float>, complex<double>>, complex<double>>));
}

template <class T>
concept is_assigned_by_index = requires(array<T> x, T value) { x[0] = value; };

template <class T>
concept is_changed_by_index = requires(array<T> x) { x[0] += 1; } || requires(array<T> x) { x[0][0] = 1; };

template <class T>
concept changes_a_copy =
    requires(array<T> x) { x.to(x.team()) = x; } || requires(array<T> x) { x.to(x.team()).set(0, 1); };

TEST(element, that_was_read_cannot_be_assigned_to) {
    EXPECT_FALSE(is_assigned_by_index<int>);
    EXPECT_FALSE(is_assigned_by_index<std::complex<float>>);
    EXPECT_FALSE(is_assigned_by_index<cl_float4>);
    EXPECT_FALSE(is_assigned_by_index<scalar_types::order>);
    EXPECT_FALSE(is_changed_by_index<std::complex<float>>);
    EXPECT_FALSE((is_changed_by_index<std::array<int, 2>>));
    EXPECT_FALSE(changes_a_copy<int>);
}

} // namespace
