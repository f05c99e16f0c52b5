#include "fault_layer/faults.hpp"
#include "linear/host_products.hpp"
#include "support/expect.hpp"
#include "support/skips.hpp"
#include "support/teams.hpp"

#include <yoke/ocl.hpp>

#include <numbers>

namespace {

using yoke::argument_error;
using yoke::array;
using yoke::axis;
using yoke::test::coordinates;
using yoke::test::host_array;
using yoke::test::small_numbers;
using yoke::test::throws;
using yoke::test::weighted_workers;
using exact = std::complex<double>;
using single = std::complex<float>;
namespace faults = yoke::test::faults;

/// By the definition. The sign is that of the exponent.
template <class T>
host_array<exact> host_transform(const host_array<T>& given, const coordinates& axes, int sign) {
    host_array<exact> result{given.extents, {given.values.begin(), given.values.end()}};
    for (const std::size_t k : axes) {
        const std::size_t n = given.extents[k];
        result = host_array<exact>::made(given.extents, [&](coordinates at) {
            const std::size_t wanted = at[k];
            exact sum;
            for (at[k] = 0; at[k] < n; ++at[k])
                sum += result[at] *
                       std::polar(1.0, sign * 2 * std::numbers::pi * static_cast<double>(wanted * at[k] % n) /
                                           static_cast<double>(n));
            return sign > 0 ? sum / static_cast<double>(n) : sum;
        });
    }
    return result;
}

/// Within a few roundings, relative to the largest element.
template <class T, class U>
testing::AssertionResult is_near(const array<T>& found, const host_array<U>& expected, double error = 2e-6) {
    if (found.shape() != yoke::array_shape(expected.extents))
        return testing::AssertionFailure() << "the shape is " << found.shape().text();
    double largest = 0;
    for (const U& each : expected.values) largest = std::max<double>(largest, std::abs(each));
    for (std::size_t i = 0; const T& each : found.to_vector())
        if (!(std::abs(exact(each) - exact(expected.values[i++])) <= error * largest))
            return testing::AssertionFailure()
                   << "element " << i - 1 << " is " << each << ", not " << expected.values[i - 1];
    return testing::AssertionSuccess();
}

class fft_test : public testing::Test {
protected:
    void SetUp() override {
        if (!YOKE_HAS_VKFFT) GTEST_SKIP() << "yoke was built without VkFFT";
    }

    std::mt19937 random{1};
};

TEST_F(fft_test, has_the_sign_and_scale_of_numpy_at_any_length) {
    for (const std::size_t length : {1, 30, 37}) {
        const auto z = small_numbers<single>({4, length}, random);
        const array<single> given = z.on(weighted_workers({1, 3}));
        EXPECT_TRUE(is_near(yoke::fft(given), host_transform(z, {1}, -1))) << length;
        EXPECT_TRUE(is_near(given, z, 0));
    }
    if (yoke::test::skips_type<double>()) return;
    const auto z = small_numbers<exact>({12}, random);
    EXPECT_TRUE(is_near(ifft(z.on(weighted_workers({1, 1, 1}))), host_transform(z, {0}, 1), 1e-14));
}

TEST_F(fft_test, several_axes_are_transformed_whole_or_row_by_row) {
    const auto z = small_numbers<single>({6, 6, 6}, random);
    const auto all = host_transform(z, {0, 1, 2}, -1);
    EXPECT_TRUE(is_near(yoke::fft(z.on(weighted_workers({1})), {axis(0), axis(1), axis(2)}), all));
    const array<single> shared = z.on(weighted_workers({1, 1, 1}));
    EXPECT_TRUE(is_near(yoke::fft(shared, {axis(-1), axis(0), axis(1)}), all));
    EXPECT_TRUE(is_near(yoke::fft(shared, axis(0)), host_transform(z, {0}, -1)));
    EXPECT_EQ(yoke::fft(shared).shares(), (std::vector<std::size_t>{72, 72, 72}));
}

TEST_F(fft_test, real_numbers_have_half_a_spectrum) {
    for (const std::size_t length : {5, 6}) {
        const auto x = small_numbers<float>({6, length}, random);
        const array<single> half = rfft(x.on(weighted_workers({1})), {axis(0), axis(1)});
        EXPECT_TRUE(is_near(
            half, host_transform(x, {0, 1}, -1).along(1, length / 2 + 1, [](std::size_t c) { return c; })));
        EXPECT_TRUE(is_near(irfft(half, {axis(0), axis(1)}, length), x));
    }
    const array<single> constant(weighted_workers({1}),
                                 {single(8, 3)}); // Its imaginary part has no real signal.
    EXPECT_TRUE(is_near(irfft(constant, axis(0), 4), host_array<float>{{4}, {2, 2, 2, 2}}));
}

TEST_F(fft_test, long_transforms_take_several_passes) {
    if (yoke::test::ran_with_faults()) return;
    faults::set_info(nullptr, CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong{32768});
    for (const std::size_t length : {1 << 15, 20'011}) {
        if (length % 2 == 1 && std::getenv("YOKE_TEST_LARGE") == nullptr)
            GTEST_SKIP() << "a long prime builds many kernels: set YOKE_TEST_LARGE";
        const auto spike = host_array<single>::made(
            {length}, [](const coordinates& at) { return at[0] == 777 ? 1.0F : 0.0F; });
        const auto wave = host_array<exact>::made({length}, [&](const coordinates& at) {
            return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(777 * at[0] % length) /
                                       static_cast<double>(length));
        });
        const array<single> given = spike.on(weighted_workers({1}));
        for (int round = 0; round < 2; ++round) EXPECT_TRUE(is_near(yoke::fft(given), wave, 5e-6));
        EXPECT_TRUE(is_near(given, spike, 0));
    }
}

TEST_F(fft_test, long_transforms_keep_their_digits_on_a_card) {
    const yoke::team best = weighted_workers({1});
    if (best[0].properties().kind == yoke::device_kind::cpu) GTEST_SKIP() << "there is no GPU";
    for (const std::size_t length : {1000, 8192, 360'360, 1 << 20}) {
        const auto noise = yoke::test::small_numbers<single>({length}, random);
        const std::vector<single> found = yoke::fft(noise.on(best)).to_vector();
        double error = 0;
        double norm = 0;
        for (std::size_t k = 1; k < length; k += length / 19) {
            exact sum;
            for (std::size_t i = 0; i < length; ++i)
                sum += exact(noise.values[i]) *
                       std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k * i % length) /
                                           static_cast<double>(length));
            error += std::norm(exact(found[k]) - sum);
            norm += std::norm(sum);
        }
        EXPECT_LT(std::sqrt(error / norm), 1e-6) << length;
    }
}

TEST_F(fft_test, a_failed_kernel_is_seen_and_a_removed_worker_keeps_no_plan) {
    if (yoke::test::ran_with_faults()) return;
    const yoke::team one =
        yoke::team::of(std::vector{yoke::ocl::context(yoke::ocl::device::retain(faults::device(0)))});
    {
        const auto z = small_numbers<single>({2, 30}, random);
        const array<single> given = z.on(one);
        faults::fail_command({.call = "clEnqueueNDRangeKernel"});
        EXPECT_TRUE(throws<yoke::launch_error>([&] { return yoke::fft(given).to_vector(); }));
        EXPECT_TRUE(is_near(yoke::fft(given), host_transform(z, {1}, -1)));
    }
    yoke::remove(one[0]);
    EXPECT_EQ(faults::live_handles(faults::handle::program) + faults::live_handles(faults::handle::memory),
              0U);
}

TEST_F(fft_test, errors_name_the_shape) {
    const auto none = array<single>::filled(weighted_workers({1}), {0, 1}, {});
    EXPECT_EQ(yoke::fft(none).shape(), none.shape());
    EXPECT_TRUE(throws<argument_error>([&] { return yoke::fft(none, axis(0)); }, {"(0, 1)"}));
    EXPECT_TRUE(
        throws<argument_error>([&] { return yoke::fft(none, {axis(1), axis(-1)}); }, {"(0, 1)", "twice"}));
    EXPECT_TRUE(throws<argument_error>([&] { return irfft(none); }, {"(0, 1)", "length"}));
}

} // namespace
