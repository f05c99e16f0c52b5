#include "algorithm/kernel_forms.hpp"
#include "support/expect.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace {

using yoke::argument_error;
using yoke::array;
using yoke::test::for_many_inputs;
using yoke::test::holds;
using yoke::test::throws;
using yoke::test::weighted_workers;
using counts = std::vector<std::uint64_t>;

YOKE_IN_EACH_SHAPE(histograms);
YOKE_IN_FORMS(quantiles, "built_in", "cpu", "gpu");

TEST_P(histograms, count_the_integers_in_range) {
    for_many_inputs<std::int8_t>([](const yoke::team& workers, const std::vector<std::int8_t>& host) {
        counts expected(100);
        for (const std::int8_t value : host)
            if (value >= 0 && value < 100) ++expected[std::uint8_t(value)];
        EXPECT_TRUE(holds(yoke::histogram(array<std::int8_t>(workers, host), 100), expected));
    });
}

TEST_P(histograms, may_have_more_bins_than_local_memory_holds) {
    const std::size_t bins = std::size_t{1} << 22;
    counts expected(bins);
    for (std::size_t i = 0; i < 1000; ++i) expected[i * 4000] = 2;
    EXPECT_TRUE(
        holds(yoke::histogram((yoke::indices(weighted_workers({1, 2}), 2000) >> 1) * 4000, bins), expected));
}

TEST(histogram, has_bins_that_include_their_lower_edge) {
    for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 1, 1})}) {
        const array<float> x(workers,
                             {-1.5F, -1, -0.5F, 0, 0.25F, std::nextafter(1.0F, 0.0F), 1, NAN, INFINITY});
        EXPECT_TRUE(holds<std::uint64_t>(yoke::histogram(x, 4, -1, 1), {1, 1, 2, 1}));
        const array<int> n(workers, {-6, -5, -2, -1, 1, 2, 4, 5, std::numeric_limits<int>::min()});
        EXPECT_TRUE(holds<std::uint64_t>(yoke::histogram(n, 3, -5, 5), {2, 2, 2}));
    }
    const array<std::uint64_t> huge(weighted_workers({1}), {~std::uint64_t{0}, 0});
    EXPECT_TRUE(holds<std::uint64_t>(yoke::histogram(huge, 2, -2, 2), {0, 1}));
}

TEST(histogram, refuses_bad_bins_and_takes_no_elements) {
    const array<float> x(weighted_workers({1}), 0);
    EXPECT_TRUE(holds<std::uint64_t>(yoke::histogram(x, 2, 0, 1), {0, 0}));
    EXPECT_TRUE(throws<argument_error>([&] { (void)yoke::histogram(x, 0, 0, 1); }, {"bins", "not 0"}));
    EXPECT_TRUE(throws<argument_error>([&] { (void)yoke::histogram(x, 2, 3, 3); }, {"from 3 to 3"}));
    EXPECT_TRUE(throws<argument_error>([&] { (void)yoke::histogram(x, 2, 0, NAN); }, {"nan"}));
    EXPECT_TRUE(throws<argument_error>([&] { (void)yoke::histogram(x, 2, 0, INFINITY); }, {"inf", "finite"}));
}

template <class T>
void check_quantiles() {
    if (yoke::test::skips_type<T>()) return;
    for_many_inputs<T>([](const yoke::team& workers, std::vector<T> host) {
        const array<T> x(workers, host);
        std::sort(host.begin(), host.end());
        for (const double fraction : {0.0, 0.25, 1.0}) {
            const double position = fraction * double(host.size() - 1);
            const auto expected =
                std::lerp(double(host[std::size_t(position)]), double(host[std::size_t(std::ceil(position))]),
                          position - std::floor(position));
            EXPECT_EQ(yoke::quantile(x, fraction), expected);
        }
    });
}

TEST_P(quantiles, match_a_sort_on_the_host) {
    check_quantiles<float>();
    if (!wants_every_type()) return;
    check_quantiles<std::int8_t>();
    check_quantiles<std::int32_t>();
    check_quantiles<std::uint64_t>();
    check_quantiles<double>();
}

TEST(quantile, puts_nans_last_and_refuses_what_has_no_answer) {
    const array<float> x(weighted_workers({1, 1, 1}), {NAN, 4, -INFINITY, 1, INFINITY});
    EXPECT_EQ(yoke::quantile(x, 0.125), -INFINITY);
    EXPECT_EQ(yoke::quantile(x, 0.375), 2.5F);
    EXPECT_EQ(yoke::quantile(x, 0.75), INFINITY);
    EXPECT_TRUE(std::isnan(yoke::quantile(x, 0.8)));
    EXPECT_TRUE(throws<argument_error>([&] { yoke::quantile(x, 99); }, {"from 0 to 1", "99"}));
    EXPECT_TRUE(throws<argument_error>([&] { yoke::quantile(x, NAN); }));
    EXPECT_TRUE(throws<argument_error>([&] { yoke::quantile(array<float>(), 0.5); }, {"no elements"}));
}

TEST(nth_element, splits_the_elements_round_the_one_that_a_sort_would_put_there) {
    for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 1, 1})}) {
        const auto after = [&](std::size_t n, yoke::sort_order direction) {
            array<float> x(workers, {5, NAN, 3, 9, 1, 3, 2, 7});
            yoke::nth_element(x, n, direction);
            return x;
        };
        EXPECT_TRUE(holds(after(3, yoke::ascending), {1, 2, 3, 3, 5, NAN, 9, 7}));
        EXPECT_TRUE(holds(after(1, yoke::descending), {9, 7, 5, NAN, 3, 1, 3, 2}));
        EXPECT_TRUE(holds(after(7, yoke::ascending), {5, 3, 9, 1, 3, 2, 7, NAN}));
        EXPECT_TRUE(holds(after(8, yoke::ascending), {5, NAN, 3, 9, 1, 3, 2, 7}));
        EXPECT_TRUE(throws<argument_error>([&] { after(9, yoke::ascending); }, {"8 elements"}));
    }
}

constexpr auto by_falling_hundreds = [](const auto& a, const auto& b) { return a / 100 > b / 100; };

void expect_nth_element_like_the_host(const yoke::team& workers, std::vector<int> host, std::size_t n) {
    SCOPED_TRACE(testing::Message() << n << " of " << host.size() << " on " << workers.size());
    array<int> x(workers, host);
    yoke::nth_element(x, n, by_falling_hundreds);
    std::vector<int> ranked = host;
    std::ranges::nth_element(ranked, ranked.begin() + std::ptrdiff_t(n), by_falling_hundreds);
    std::ranges::stable_partition(host, [&](int a) { return !by_falling_hundreds(ranked[n], a); });
    std::ranges::stable_partition(host, [&](int a) { return by_falling_hundreds(a, ranked[n]); });
    EXPECT_TRUE(holds(x, host));
}

TEST(nth_element, takes_a_comparison_and_keeps_ties_in_order) {
    std::mt19937 random(6);
    std::vector<int> distinct(300'000);
    std::vector<int> tied(20'000);
    for (int& value : distinct) value = int(random() >> 1);
    for (int& value : tied) value = int(random() % 200);
    // Every fourth element is sampled, and so none of the samples is like the others.
    std::vector<int> misleading(distinct.begin(), distinct.begin() + 20'000);
    for (std::size_t i = 0; i < misleading.size(); i += 4) misleading[i] = -int(i);
    for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 2, 4})}) {
        for (const std::size_t n : {0, 100'000, 299'999})
            expect_nth_element_like_the_host(workers, distinct, n);
        for (const auto& host : {tied, misleading}) expect_nth_element_like_the_host(workers, host, 7000);
        expect_nth_element_like_the_host(workers, {501, 3, 900, 502, 500}, 2);
    }
    array<int> x(weighted_workers({1}), {1, 200});
    yoke::nth_element(x, 2, by_falling_hundreds);
    EXPECT_TRUE(
        throws<argument_error>([&] { yoke::nth_element(x, 3, by_falling_hundreds); }, {"2 elements"}));
    EXPECT_TRUE(holds(x, {1, 200}));
}

TEST(top_k, is_the_start_of_a_stable_sort) {
    for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 1, 1})}) {
        const array<float> x(workers, {5, NAN, 3, 9, 1, 5, 2, 5});
        const auto [values, positions] = yoke::top_k(x, 3);
        EXPECT_TRUE(holds(values, {9, 5, 5}));
        EXPECT_TRUE(holds<std::int64_t>(positions, {3, 0, 5}));
        EXPECT_TRUE(
            holds<std::int64_t>(yoke::top_k(x, 8, yoke::ascending).positions, {4, 6, 2, 0, 5, 7, 3, 1}));
        EXPECT_TRUE(yoke::top_k(x, 0).values.empty());
        EXPECT_TRUE(throws<argument_error>([&] { (void)yoke::top_k(x, 9); }, {"9", "8 elements"}));
    }
    EXPECT_TRUE(yoke::top_k(array<int>(), 0).positions.empty());
}

} // namespace
