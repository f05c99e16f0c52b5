// Equal terms are the hard case for a floating sum, since their rounding errors all lean the same way.
#include "algorithm/kernel_forms.hpp"

#include <cmath>
#include <functional>
#include <limits>

namespace {

using yoke::array;
using yoke::test::weighted_workers;

YOKE_IN_FORMS(long_sums, "built_in", "portable");
YOKE_IN_FORMS(long_scans, "built_in", "gpu", "portable");

/// Pairwise summation of n terms errs by at most half an epsilon for each of its log2(n) levels.
template <class T>
testing::AssertionResult is_as_good_as_pairwise(T got, long double expected, std::size_t terms) {
    const long double halves = std::fabs(got - expected) / expected / (std::numeric_limits<T>::epsilon() / 2);
    if (halves <= std::ceil(std::log2(double(terms)))) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "the sum of " << terms << " is off by " << halves << " half epsilons";
}

/// Looks at every 997th of the sums, and so at all places within tiles and vectors.
template <class T>
testing::AssertionResult are_multiples_of(T term, const array<T>& sums) {
    const std::vector<T> host = sums.to_vector();
    for (std::size_t count = 1; count <= host.size(); count += 997)
        if (auto result =
                is_as_good_as_pairwise(host[count - 1], static_cast<long double>(term) * count, host.size());
            !result)
            return result << " after " << count;
    return testing::AssertionSuccess();
}

/// A CPU takes long for each element in the GPU's shape.
std::size_t long_size(std::string_view form) {
    return form == "built_in" ? 10'000'000 : 2'000'000;
}

TEST_P(long_sums, are_as_accurate_as_pairwise_summation) {
    const std::size_t size = long_size(GetParam());
    for (const float term : {0.1F, 0.7F}) {
        const auto x = array<float>::filled(weighted_workers({1, 3}), size, term);
        const long double total = static_cast<long double>(term) * size;
        EXPECT_TRUE(is_as_good_as_pairwise(yoke::sum(x), total, size));
        EXPECT_FLOAT_EQ(yoke::mean(x), term);
        EXPECT_TRUE(is_as_good_as_pairwise(yoke::reduce(x, 0.0F, std::plus{}), total, size));
    }
}

TEST_P(long_sums, by_key_are_as_accurate_as_pairwise_summation) {
    const std::size_t size = long_size(GetParam());
    const auto x = array<float>::filled(weighted_workers({1, 3}), size, 0.1F);
    const auto keys = array<std::uint8_t>::filled(x.team(), size, 1);
    EXPECT_TRUE(is_as_good_as_pairwise(yoke::reduce_by_key(keys, x).values[0],
                                       static_cast<long double>(0.1F) * size, size));
    EXPECT_TRUE(are_multiples_of(0.1F, yoke::inclusive_scan_by_key(keys, x)));
}

/// Whole numbers add up exactly, so each result shows which elements went into it.
TEST_P(long_sums, by_key_start_afresh_at_each_run) {
    std::mt19937_64 random(3);
    for (const std::size_t size : {1, 257, 5000, 3'000'001}) {
        std::vector<std::uint8_t> keys(size);
        const auto values = yoke::test::some_values<float>(size, yoke::test::spread::random, random);
        std::vector<float> sums{values[0]};
        std::vector<float> totals{values[0]};
        for (std::size_t i = 1; i < size; ++i) {
            keys[i] = std::uint8_t(keys[i - 1] + (random() % (i % 4096 < 64 ? 300 : 30'000) == 0 ? 1 : 0));
            if (keys[i] != keys[i - 1]) totals.push_back(0);
            sums.push_back(totals.back() += values[i]);
        }
        const array<std::uint8_t> on_device(weighted_workers({1, 30}), keys);
        const array<float> x(on_device.team(), values);
        EXPECT_TRUE(yoke::test::holds(yoke::inclusive_scan_by_key(on_device, x), sums));
        EXPECT_TRUE(yoke::test::holds(yoke::reduce_by_key(on_device, x).values, totals));
    }
}

TEST_P(long_scans, are_as_accurate_as_pairwise_summation) {
    const auto x = array<double>::filled(weighted_workers({1, 3}), long_size(GetParam()) / 4, 0.1);
    EXPECT_TRUE(are_multiples_of(0.1, yoke::inclusive_scan(x)));
    EXPECT_TRUE(are_multiples_of(0.1F, yoke::inclusive_scan(array<float>::filled(x.team(), x.size(), 0.1F))));
}

TEST_P(long_scans, give_the_same_bits_on_every_call) {
    std::mt19937_64 random(5);
    std::vector<float> host(300'001);
    for (float& value : host) value = std::uniform_real_distribution<float>(-1, 1)(random);
    const array<float> x(weighted_workers({1}), host);
    const std::vector<float> first = yoke::inclusive_scan(x).to_vector();
    for (int call = 0; call < 4; ++call) EXPECT_TRUE(yoke::test::holds(yoke::inclusive_scan(x), first));
}

TEST_P(long_scans, keep_an_infinity_and_a_negative_zero) {
    std::vector<float> host(40'000, -0.0F);
    std::fill(host.begin() + 20'000, host.end(), std::numeric_limits<float>::infinity());
    EXPECT_TRUE(yoke::test::holds(yoke::inclusive_scan(array<float>(weighted_workers({1}), host)), host));
}

} // namespace
