#include "fault_layer/faults.hpp"
#include "support/expect.hpp"
#include "support/skips.hpp"
#include "support/teams.hpp"

#include <yoke/yoke.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

namespace {

using yoke::array;
using yoke::test::ran_with_faults;
using yoke::test::throws;
using yoke::test::weighted_workers;
namespace faults = yoke::test::faults;

/// Runs each test with both kernel shapes, and with runs so short that small inputs take several groups.
class reduce : public testing::TestWithParam<const char*> {
    void SetUp() override {
        setenv("YOKE_KERNELS", GetParam(), 1);
        setenv("YOKE_TUNING", "shortest_run=256", 1);
    }
    void TearDown() override {
        unsetenv("YOKE_KERNELS");
        unsetenv("YOKE_TUNING");
    }
};
INSTANTIATE_TEST_SUITE_P(shape, reduce, testing::Values("cpu", "gpu"),
                         [](const auto& shape) { return shape.param; });

/// Integers of the whole range, or floating values whose sums are exact.
template <class T>
std::vector<T> random_values(std::size_t size, std::mt19937_64& random) {
    std::vector<T> values(size);
    for (T& value : values) value = std::is_integral_v<T> ? T(random()) : T(int(random() % 201) - 100);
    return values;
}

/// Calls `check` with random, skewed and constant data of sizes around each vector, group and tile edge.
template <class T, class Check>
void for_many_inputs(const Check& check) {
    std::mt19937_64 random(7);
    for (const yoke::team& workers : yoke::test::teams_of_one_to_three())
        for (const std::size_t size :
             {1, 2, 15, 16, 17, 255, 256, 257, 1023, 1025, 4095, 4096, 4097, 70'001}) {
            SCOPED_TRACE(testing::Message() << size << " elements on " << workers.size());
            std::vector<T> host = random_values<T>(size, random);
            check(array<T>(workers, host), host);
            std::fill(host.begin(), host.end() - 1, host.front());
            check(array<T>(workers, host), host);
        }
}

template <class... T>
void check_sums() {
    (for_many_inputs<T>([](const array<T>& x, const std::vector<T>& host) {
         using wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
         const auto got = yoke::sum(x);
         static_assert(sizeof got == sizeof(wide) && std::is_signed_v<decltype(got)> == std::is_signed_v<T>);
         wide expected = 0;
         for (const T value : host) expected += static_cast<wide>(static_cast<decltype(got)>(value));
         EXPECT_EQ(wide(got), expected);
     }),
     ...);
}

template <class T>
void check_minimum() {
    for_many_inputs<T>([](const array<T>& x, const std::vector<T>& host) {
        const auto least = std::ranges::min_element(host);
        EXPECT_EQ(yoke::min(x), *least);
        EXPECT_EQ(yoke::argmin(x), std::size_t(least - host.begin()));
    });
}

template <class T>
void check_maximum() {
    if (yoke::test::skips_type<T>()) return;
    for_many_inputs<T>([](const array<T>& x, const std::vector<T>& host) {
        const auto greatest = std::ranges::max_element(host);
        EXPECT_EQ(yoke::max(x), *greatest);
        EXPECT_EQ(yoke::argmax(x), std::size_t(greatest - host.begin()));
    });
}

TEST_P(reduce, sums_of_each_kind_of_type_match_the_host) {
    check_sums<std::int8_t, std::uint16_t, std::int32_t, std::uint64_t, float>();
    if (!yoke::test::skips_type<double>()) check_sums<double>();
}

TEST_P(reduce, extremes_and_their_first_positions_match_the_host) {
    check_minimum<std::int8_t>();
    check_maximum<std::uint32_t>();
    check_maximum<std::int64_t>();
    check_minimum<float>();
}

TEST_P(reduce, sums_and_extremes_of_the_other_types_match_the_host) {
    if (std::getenv("YOKE_TEST_LARGE") == nullptr) GTEST_SKIP() << "builds many kernels: set YOKE_TEST_LARGE";
    check_sums<std::uint8_t, std::int16_t, std::uint32_t, std::int64_t>();
    check_maximum<std::uint8_t>();
    check_maximum<std::int16_t>();
    check_minimum<std::uint16_t>();
    check_minimum<std::int32_t>();
    check_minimum<std::uint64_t>();
    check_maximum<double>();
}

TEST_P(reduce, extremes_pass_over_nan_and_can_be_the_limits_of_the_type) {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    constexpr float inf = std::numeric_limits<float>::infinity();
    for (const yoke::team& workers : yoke::test::teams_of_one_to_three()) {
        array<float> x = array<float>::filled(workers, 1000, nan);
        EXPECT_TRUE(std::isnan(yoke::min(x)));
        EXPECT_EQ(yoke::argmin(x), 0U);
        x.set(900, inf);
        EXPECT_EQ(yoke::min(x), inf);
        EXPECT_EQ(yoke::argmin(x), 900U);
        x.set(999, -0.0F);
        x.set(501, 0.0F);
        EXPECT_EQ(yoke::argmin(x), 501U);

        const auto highest = array<int>::filled(workers, 1000, std::numeric_limits<int>::max());
        EXPECT_EQ(yoke::min(highest), std::numeric_limits<int>::max());
        EXPECT_EQ(yoke::argmin(highest), 0U);
    }
}

TEST_P(reduce, an_integer_product_is_64_bit_and_keeps_its_sign) {
    std::vector<std::int8_t> host(3000, 1);
    for (std::size_t i = 0; i < 41; ++i) host[73 * i] = -2;
    EXPECT_EQ(yoke::product(array<std::int8_t>(weighted_workers({1, 2}), host)), -(std::int64_t{1} << 41));
    EXPECT_EQ(yoke::product(array<float>(weighted_workers({1, 2}), {0.5F, 3, -4, 5, 1, 1, 1, 2})), -60);
}

TEST_P(reduce, count_any_and_all_fuse_their_condition) {
    const auto i = yoke::indices(weighted_workers({1, 2, 4}), 100'000);
    EXPECT_EQ(yoke::count(i >= 12'345), 87'655U);
    EXPECT_TRUE(yoke::any(i >= 99'999));
    EXPECT_FALSE(yoke::any(i >= 100'000));
    EXPECT_TRUE(yoke::all(i >= 0));
    EXPECT_FALSE(yoke::all(i >= 1));
}

TEST_P(reduce, a_long_float_sum_keeps_its_small_terms) {
    constexpr std::size_t size = std::size_t{1} << 25;
    array<float> x = array<float>::filled(weighted_workers({1}), size, 1);
    EXPECT_EQ(yoke::sum(x), 33'554'432.0F);
    x = 0.1F;
    EXPECT_NEAR(yoke::mean(x), 0.1F, 1e-6);
}

TEST_P(reduce, slices_at_odd_offsets_are_fused) {
    const array<int> x = yoke::indices(weighted_workers({1, 1, 1}), 1000);
    EXPECT_EQ(yoke::sum(x.slice(3, 1000) - x.slice(0, 997)), 3 * 997);
}

TEST(reduction, dot_multiplies_integers_in_64_bits) {
    const array<int> x(weighted_workers({1, 1}), {100'000, -3, 2});
    EXPECT_EQ(yoke::dot(x, x), 10'000'000'013);
    const array<float> y(x.team(), {0.5F, 1, 4});
    EXPECT_EQ(yoke::dot(x, y), 50'005.0F);
}

TEST(reduction, the_mean_of_integers_does_not_overflow) {
    const yoke::team workers = weighted_workers({1});
    EXPECT_EQ(yoke::mean(array<int>::filled(workers, 2, 2'147'483'647)), 2'147'483'647.0);
    EXPECT_EQ(yoke::mean(array<std::int64_t>::filled(workers, 5, std::int64_t{1} << 62)), 0x1p62);
    EXPECT_EQ(yoke::mean(array<std::int64_t>(workers, {-1, -2})), -1.5);
    EXPECT_EQ(yoke::mean(array<std::uint64_t>::filled(workers, 3, std::uint64_t{1} << 63)), 0x1p63);
}

TEST(reduction, the_mean_of_floats_does_not_overflow) {
    EXPECT_EQ(yoke::mean(array<float>::filled(weighted_workers({1}), 100, 0x1p127F)), 0x1p127F);
}

TEST(reduction, fewer_elements_than_workers_are_enough) {
    EXPECT_EQ(yoke::sum(array<int>(weighted_workers({1, 1, 1}), {4, 5})), 9);
}

TEST(reduction, no_elements_give_the_identity_or_an_error) {
    const array<int> none(weighted_workers({1, 1}), 0);
    EXPECT_EQ(yoke::sum(none), 0);
    EXPECT_EQ(yoke::product(none), 1);
    EXPECT_EQ(yoke::count(none), 0U);
    EXPECT_FALSE(yoke::any(none));
    EXPECT_TRUE(yoke::all(none));
    EXPECT_TRUE(throws<yoke::argument_error>([&] { yoke::min(none); }, {"min", "no elements"}));
    EXPECT_TRUE(throws<yoke::argument_error>([&] { yoke::argmax(none); }, {"argmax", "no elements"}));
    EXPECT_TRUE(throws<yoke::argument_error>([&] { yoke::mean(none); }, {"mean", "no elements"}));
}

TEST(reduction, a_small_sum_neither_allocates_nor_waits_twice) {
    if (ran_with_faults({"YOKE_ZERO_COPY=off"})) return;
    const auto x = array<float>::filled(yoke::team::all(), 4096, 1);
    const auto slow_calls = [] {
        std::size_t total = 0;
        for (const char* name :
             {"clCreateBuffer", "clCreateCommandQueue", "clEnqueueFillBuffer", "clEnqueueMapBuffer",
              "clEnqueueMarkerWithWaitList", "clEnqueueWriteBuffer", "clFinish"})
            total += faults::calls(name, faults::device(0));
        return total;
    };
    ASSERT_EQ(yoke::sum(x), 4096);
    const std::size_t before = slow_calls();
    EXPECT_EQ(yoke::sum(x), 4096);
    EXPECT_EQ(slow_calls(), before);
}

TEST(reduction, a_fused_sum_is_one_launch_with_no_temporary_and_a_read_only_from_other_memory) {
    if (ran_with_faults()) return;
    const auto x = array<float>::filled(weighted_workers({1}), 1 << 20, 2);
    ASSERT_EQ(yoke::sum(x * x), 1 << 22);
    const std::size_t launches = faults::calls("clEnqueueNDRangeKernel");
    const std::size_t reads = faults::calls("clEnqueueReadBuffer");
    EXPECT_EQ(yoke::sum(x * x), 1 << 22);
    EXPECT_EQ(faults::calls("clEnqueueNDRangeKernel"), launches + 1);
    EXPECT_EQ(faults::calls("clEnqueueReadBuffer"),
              reads + (std::getenv("YOKE_ZERO_COPY") != nullptr ? 1 : 0));
    EXPECT_LT(faults::usage_of().most_bytes_held, std::size_t{5} << 20);
}

class small_groups : public testing::TestWithParam<std::size_t> {};
INSTANTIATE_TEST_SUITE_P(limit, small_groups, testing::Values(1, 12, 64, 896));

TEST_P(small_groups, the_sum_is_right_under_a_device_limit_and_under_a_kernel_limit) {
    if (ran_with_faults({"YOKE_KERNELS=gpu", "YOKE_TUNING=reduce.warps=32"})) return;
    faults::limit_work_group(faults::device(0), GetParam());
    faults::limit_kernel_work_group(faults::device(1), GetParam());
    const array<int> x = yoke::indices(weighted_workers({1, 1}), 1009) + 1;
    EXPECT_EQ(yoke::sum(x), 509'545);
}

TEST(reduction, sums_and_positions_reach_beyond_two_gibibytes) {
    if (std::getenv("YOKE_TEST_LARGE") == nullptr) GTEST_SKIP() << "needs 2 GiB: set YOKE_TEST_LARGE";
    auto x = array<std::uint8_t>::filled((std::size_t{1} << 31) + 5, 1);
    x.set(x.size() - 1, 7);
    EXPECT_EQ(yoke::sum(x), 2'147'483'659U);
    EXPECT_EQ(yoke::argmax(x), 2'147'483'652U);
}

} // namespace
