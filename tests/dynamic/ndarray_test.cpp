#include "dynamic/elementwise.hpp"
#include "dynamic/indexing.hpp"
#include "support/teams.hpp"

#include <gtest/gtest.h>

#include <complex>
#include <thread>

namespace {

using namespace yoke::dynamic;
using yoke::test::best_workers;

template <class T>
std::vector<T> on_host(const ndarray& values) {
    std::vector<T> host(values.size());
    values.copy_to_host(host.data());
    return host;
}

TEST(Dtype, PromotionGivesTheSmallestTypeThatHoldsBoth) {
    EXPECT_EQ(promoted(dtype::uint8, dtype::int8), dtype::int16);
    EXPECT_EQ(promoted(dtype::uint64, dtype::int8), dtype::float64);
    EXPECT_EQ(promoted(dtype::int16, dtype::float32), dtype::float32);
    EXPECT_EQ(promoted(dtype::int32, dtype::complex64), dtype::complex128);
    EXPECT_EQ(promoted(dtype::float32, host_number{dtype::float64, 0.1}), dtype::float32);
    EXPECT_THROW(scalar_as(128, dtype::int8), overflow_error);
}

TEST(Ndarray, ComplexFunctionsAgreeWithTheHostsOnBothSidesOfTheirCuts) {
    using number = std::complex<float>;
    const std::vector<number> given{{-4, 0.0F}, {-4, -0.0F}, {3, 0.0F},
                                    {3, -0.0F}, {0.5F, -2},  {1e30F, 1e30F}};
    const ndarray z = ndarray::from_host(best_workers(1), dtype::complex64, given.size(), given.data());
    const std::array operands{operand{&z}};
    const auto roots = on_host<number>(applied(function_named("sqrt"), operands));
    const auto angles = on_host<number>(applied(function_named("acos"), operands));
    for (std::size_t i = 0; i < given.size(); ++i) {
        EXPECT_LE(std::abs(roots[i] / std::sqrt(given[i]) - 1.0F), 1e-6F) << given[i];
        EXPECT_LE(std::abs(angles[i] / std::acos(given[i]) - 1.0F), 1e-6F) << given[i];
    }
}

TEST(Ndarray, ThreadsWriteThroughTheirOwnViewsAndALazyValueKeepsWhatItSaw) {
    const std::vector<std::int32_t> ones(64, 1);
    const ndarray rows = ndarray::from_host(best_workers(1), dtype::int32, {4, 16}, ones.data());
    const std::array operands{operand{&rows}, operand{.number = {dtype::int64, 1}}};
    const ndarray before = applied(function_named("add"), operands);
    {
        std::vector<std::jthread> threads;
        threads.reserve(4);
        for (int row = 0; row < 4; ++row)
            threads.emplace_back([&, row] {
                const std::array key{key_item(yoke::subscript(row))};
                for (int step = 0; step < 50; ++step)
                    apply_in_place(function_named("add"), indexed(rows, key), operands[1]);
            });
    }
    EXPECT_EQ(on_host<std::int32_t>(rows), std::vector(64, 51));
    EXPECT_EQ(on_host<std::int32_t>(before), std::vector(64, 2));
}

} // namespace
