#include "algorithm/breadth.hpp"
#include "fault_layer/faults.hpp"

#include <bit>
#include <cmath>
#include <complex>
#include <limits>

namespace fold_types {

/// The map x -> scale * x + shift. Composing these is associative, but not commutative.
struct affine {
    unsigned scale;
    unsigned shift;
    friend bool operator==(const affine&, const affine&) = default;
};
YOKE_STRUCT(affine, scale, shift);

} // namespace fold_types

namespace {

using fold_types::affine;
using yoke::array;
using yoke::test::for_random_arrays;
using yoke::test::ints;
using yoke::test::position;
using yoke::test::throws;
using yoke::test::weighted_workers;

class fold : public testing::TestWithParam<const char*> {
    void SetUp() override {
        setenv("YOKE_KERNELS", GetParam(), 1);
        setenv("YOKE_TUNING", "shortest_run=64", 1);
    }
    void TearDown() override {
        unsetenv("YOKE_KERNELS");
        unsetenv("YOKE_TUNING");
    }
};
INSTANTIATE_TEST_SUITE_P(shape, fold, testing::Values("cpu", "gpu"),
                         [](const auto& shape) { return shape.param; });

TEST_P(fold, an_operator_that_does_not_commute_meets_its_operands_in_order) {
    const auto then = [](auto f, auto g) {
        const auto scale = yoke::field(g, &affine::scale);
        return yoke::zip<affine>(scale * yoke::field(f, &affine::scale),
                                 scale * yoke::field(f, &affine::shift) + yoke::field(g, &affine::shift));
    };
    std::mt19937 random(1);
    for (const yoke::team& workers : yoke::test::teams_of_one_to_three())
        for (const std::size_t size : {0, 1, 2, 63, 64, 65, 1023, 1024, 1025, 70'001}) {
            std::vector<affine> host(size);
            affine expected{3, 5};
            for (affine& next : host) {
                next = {unsigned(random()) | 1, unsigned(random())};
                expected = {next.scale * expected.scale, next.scale * expected.shift + next.shift};
            }
            EXPECT_EQ(yoke::reduce(array<affine>(workers, host), affine{3, 5}, then), expected) << size;
        }

    std::vector<affine> steps(3000);
    for (affine& next : steps) next = {unsigned(random()) | 1, unsigned(random())};
    const array<affine> scanned = yoke::inclusive_scan(array<affine>(weighted_workers({1}), steps), then);
    std::partial_sum(steps.begin(), steps.end(), steps.begin(), [](affine f, affine g) {
        return affine{g.scale * f.scale, g.scale * f.shift + g.shift};
    });
    EXPECT_TRUE(scanned.to_vector() == steps);
}

TEST_P(fold, reduce_and_its_fused_forms_match_the_standard_library) {
    for_random_arrays([](const array<int>& x, const ints& host, std::mt19937& /*random*/) {
        const auto square = [](auto a) { return a * a; };
        const std::plus<> add;
        EXPECT_EQ(yoke::reduce(x, 7, add), std::accumulate(host.begin(), host.end(), 7));
        EXPECT_EQ(yoke::transform_reduce(x, 7, add, square),
                  std::transform_reduce(host.begin(), host.end(), 7, add, square));
        EXPECT_EQ(yoke::inner_product(x, x, 7, add, std::multiplies<>()),
                  std::inner_product(host.begin(), host.end(), host.begin(), 7));
    });
}

TEST(folding, extremes_under_a_comparison_match_the_standard_library) {
    for_random_arrays([](const array<int>& x, const ints& host, std::mt19937& /*random*/) {
        const auto by_last_digit = [base = 10](auto a, auto b) { return a % base < b % base; };
        if (host.empty()) {
            EXPECT_TRUE(
                throws<yoke::argument_error>([&] { yoke::argmin(x, by_last_digit); }, {"no elements"}));
            return;
        }
        EXPECT_EQ(yoke::argmin(x, by_last_digit),
                  position(host, std::ranges::min_element(host, by_last_digit)));
        EXPECT_EQ(yoke::argmax(x, by_last_digit),
                  position(host, std::ranges::max_element(host, by_last_digit)));
        EXPECT_EQ(yoke::minmax(x), std::pair(std::ranges::min(host), std::ranges::max(host)));
    });
}

TEST(folding, the_operator_may_be_a_function_and_the_elements_complex) {
    const yoke::team workers = weighted_workers({1, 2, 4});
    const yoke::function<int(int, int)> gcd(
        yoke::source::from_string(
            "int gcd(int a, int b) { while (b) { int r = a % b; a = b; b = r; } return a; }"),
        "gcd");
    const array<int> x(workers, {24, 36, 60, 120, 18});
    EXPECT_EQ(yoke::reduce(x, 0, gcd), 6);

    using number = std::complex<float>;
    EXPECT_EQ(yoke::reduce(array<number>::filled(workers, 7, {0, 1}), number(2), std::multiplies<>()),
              number(0, -2));
    EXPECT_TRUE(throws<yoke::argument_error>(
        [&] { yoke::reduce(x, 0, [&](auto a, auto b) { return a + b + x; }); }, {"reads an array"}));
}

TEST(variance, keeps_its_digits_far_from_zero) {
    for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 2, 4})}) {
        const array<float> x = yoke::cast<float>(yoke::indices(workers, 100'000) % 4) + 8'000'000;
        EXPECT_NEAR(yoke::variance(x), 1.25, 1e-5);
        const array<int> y(workers, {2, 4, 4, 4, 5, 5, 7, 9});
        EXPECT_DOUBLE_EQ(yoke::variance(y), 4);
        EXPECT_DOUBLE_EQ(yoke::variance(y, 1), 32.0 / 7);
        EXPECT_TRUE(
            throws<yoke::argument_error>([&] { yoke::variance(y.slice(0, 1), 1); }, {"variance", "1"}));
    }
}

TEST(variance, of_integers_needs_no_fp64_and_neither_do_their_mean_and_quantiles) {
    if (yoke::test::ran_with_faults()) return;
    yoke::test::faults::hide_fp64(nullptr);
    const array<int> x(weighted_workers({1, 2}), {2, 4, 4, 4, 5, 5, 7, 10});
    EXPECT_EQ(yoke::mean(x), 5.125);
    EXPECT_EQ(yoke::quantile(x, 0.5), 4.5);
    EXPECT_EQ(yoke::variance(x), 251.0 / 8 - 5.125 * 5.125);
}

/// Of n elements, of which one lies `gap` from the others, the variance is gap^2 (n - 1) / n^2.
template <class T>
void check_variance_at_the_limits() {
    constexpr T least = std::numeric_limits<T>::min();
    constexpr T most = std::numeric_limits<T>::max();
    for (const auto& [usual, odd] : {std::pair(most, T(most - 1)), {least, T(least + 1)}, {least, most}}) {
        const auto gap = static_cast<double>(static_cast<long double>(usual) - odd);
        for (const std::size_t size : {2, 1000}) {
            std::vector<T> host(size, usual);
            host.front() = odd;
            EXPECT_DOUBLE_EQ(yoke::variance(array<T>(weighted_workers({1}), host)),
                             gap * gap * double(size - 1) / double(size * size));
        }
    }
}

TEST(variance, of_integers_keeps_its_digits_at_the_limits_of_their_type) {
    check_variance_at_the_limits<std::int32_t>();
    check_variance_at_the_limits<std::int64_t>();
}

TEST(variance, of_unsigned_integers_keeps_its_digits_at_the_limits_of_their_type) {
    if (std::getenv("YOKE_TEST_LARGE") == nullptr) GTEST_SKIP() << "builds many kernels: set YOKE_TEST_LARGE";
    check_variance_at_the_limits<std::uint16_t>();
    check_variance_at_the_limits<std::uint32_t>();
    check_variance_at_the_limits<std::uint64_t>();
}

TEST_P(fold, complex_numbers_have_sums_and_means) {
    using number = std::complex<float>;
    for (const std::size_t size : {0, 1, 1025, 3000}) {
        std::vector<number> host(size);
        for (std::size_t i = 0; i < size; ++i) host[i] = {float(i), 1 - float(i % 7)};
        const array<number> z(weighted_workers({1, 2}), host);
        const number total = std::accumulate(host.begin(), host.end(), number());
        EXPECT_EQ(yoke::sum(z), total);
        if (size != 0) {
            EXPECT_EQ(yoke::mean(z), total / float(size));
        }
    }
}

TEST(folding, complex_numbers_are_multiplied_as_such_and_scanned) {
    using number = std::complex<float>;
    using numbers = std::vector<number>;
    const array<number> z(weighted_workers({1}), numbers{{1, 2}, {3, -1}, {0, 4}});
    EXPECT_EQ(yoke::product(z), number(-20, 20));
    EXPECT_EQ(yoke::dot(z, z), number(-11, -2));
    EXPECT_EQ(yoke::sum(z, yoke::reproducible), number(4, 5));
    EXPECT_EQ(yoke::inclusive_scan(z).to_vector(), (numbers{{1, 2}, {4, 1}, {4, 5}}));
    EXPECT_EQ(yoke::exclusive_scan(z, 10).to_vector(), (numbers{{10, 0}, {11, 2}, {14, 1}}));
}

TEST(folding, vectors_are_added_by_component_and_integers_in_64_bits) {
    const yoke::team workers = weighted_workers({1});
    const auto points = array<cl_float4>::filled(workers, 100, {{1, 2, -3, 0.5F}});
    using floats = std::array<float, 4>;
    EXPECT_EQ(std::bit_cast<floats>(yoke::sum(points)), (floats{100, 200, -300, 50}));
    EXPECT_EQ(std::bit_cast<floats>(yoke::dot(points, points)), (floats{100, 400, 900, 25}));

    using bytes = std::array<std::int8_t, 2>;
    using totals = std::array<std::int64_t, 2>;
    const array<bytes> x(workers, std::vector<bytes>{{100, -128}, {100, -128}, {1, 1}});
    EXPECT_EQ(yoke::sum(x), (totals{201, -255}));
    EXPECT_EQ(yoke::dot(x, x), (totals{20'001, 32'769}));
    EXPECT_EQ(yoke::mean(x), (std::array{67.0, -85.0}));
    EXPECT_EQ(yoke::reduce_by_key(array<int>(workers, {7, 7, 8}), x).values.to_vector(),
              (std::vector<totals>{{200, -256}, {1, 1}}));
}

template <class T>
T exact(const std::vector<T>& host, const yoke::team& workers = weighted_workers({1, 2, 4})) {
    return yoke::sum(array<T>(workers, host), yoke::reproducible);
}

template <class T>
void check_rounding_and_special_values() {
    if (yoke::test::skips_type<T>()) return;
    using limits = std::numeric_limits<T>;
    const T half_step = limits::epsilon() / 2;
    const T tiny = limits::denorm_min();
    const T most = limits::max();
    const T inf = limits::infinity();
    const std::vector<std::pair<std::vector<T>, T>> cases{
        {{}, 0},
        {{1, half_step}, 1},
        {{1, half_step, tiny}, 1 + 2 * half_step},
        {{-1, -half_step, -2 * half_step}, -1 - 4 * half_step},
        {{most, most, tiny, -most, tiny, -most, tiny}, 3 * tiny},
        {{limits::min(), -tiny}, limits::min() - tiny},
        {{most, most}, inf},
        {{most, -inf, most}, -inf}};
    for (const auto& [terms, expected] : cases) EXPECT_EQ(exact(terms), expected);
    EXPECT_TRUE(std::isnan(exact<T>({inf, 1, -inf})));
    EXPECT_TRUE(std::isnan(exact<T>({1, limits::quiet_NaN()})));
    EXPECT_FALSE(std::signbit(exact<T>({-T(0)})));
}

/// Terms of every magnitude that cancel, among small whole numbers that do not.
template <class T, class Bits>
void check_cancelling_terms() {
    if (yoke::test::skips_type<T>()) return;
    std::mt19937_64 random(9);
    for (const std::size_t pairs : {1, 700, 40'001}) {
        std::vector<T> host;
        std::int64_t expected = 0;
        while (host.size() < 3 * pairs) {
            const T any = std::bit_cast<T>(Bits(random()));
            const int whole = int(random() % 2001) - 900;
            if (!std::isfinite(any)) continue;
            host.insert(host.end(), {any, -any, T(whole)});
            expected += whole;
        }
        for (const yoke::team& workers : yoke::test::teams_of_one_to_three()) {
            std::ranges::shuffle(host, random);
            EXPECT_EQ(exact(host, workers), T(expected)) << pairs;
        }
    }
    // The widest terms that a limb takes, far more of them than fit between two carries.
    const T widest = std::nextafter(T(2), T(0));
    EXPECT_EQ(exact(std::vector<T>(1 << 20, widest), weighted_workers({1})), widest * (1 << 20));
}

TEST_P(fold, the_reproducible_sum_is_the_exact_one_rounded_once) {
    check_rounding_and_special_values<float>();
    check_rounding_and_special_values<double>();
    check_cancelling_terms<float, std::uint32_t>();
    check_cancelling_terms<double, std::uint64_t>();
}

TEST(random_numbers, philox_gives_its_published_test_vectors) {
    using words = std::array<unsigned, 4>;
    using key = std::array<unsigned, 2>;
    const yoke::function<words(words, key)> philox(yoke::with_random(yoke::source::from_string("")),
                                                   "yoke_philox");
    const yoke::team workers = weighted_workers({1, 1, 1});
    const array<words> counters(
        workers,
        std::vector<words>{{}, {~0U, ~0U, ~0U, ~0U}, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}});
    const array<key> keys(workers, std::vector<key>{{}, {~0U, ~0U}, {0xa4093822, 0x299f31d0}});
    EXPECT_EQ(
        array(philox(counters, keys)).to_vector(), // From kat_vectors of Random123, by D. E. Shaw Research.
        (std::vector<words>{{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                            {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                            {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}));
    EXPECT_EQ(array<std::uint64_t>(workers, yoke::random_stream(0).bits(1))[0], 0xe169c58d'6627e8d5U);
}

TEST(random_numbers, an_element_is_the_same_on_any_team_at_any_size_and_in_a_users_kernel) {
    yoke::random_stream random(0x1234'5678'9abc'def0, 7);
    const yoke::team three = weighted_workers({1, 2, 4});
    const auto values = array<float>(three, random.uniform(1000)).to_vector();
    EXPECT_NE(array<float>(three, random.uniform(1000)).to_vector(), values);
    EXPECT_EQ(array<float>(three[0], yoke::random_stream(0x1234'5678'9abc'def0, 7).uniform(600)).to_vector(),
              std::vector(values.begin(), values.begin() + 600));

    const yoke::kernel draw(yoke::with_random(yoke::source::from_string(R"(
        kernel void draw(global float* to, global int* picks, global const float* sums, ulong seed) {
            const size_t i = get_global_id(0);
            to[i] = yoke_uniform_float(seed, 7, i);
            picks[i] = yoke_discrete(seed, 7, i, sums, 4) + 10 * yoke_bernoulli(seed, 7, i, 0.5f);
        })")),
                            "draw");
    std::vector<float> drawn(1000);
    ints picks(1000);
    yoke::run(three, draw, yoke::grid(1000).local(8), yoke::out(drawn).split(), yoke::out(picks).split(),
              yoke::in(std::vector<float>{1, 1, 4, 4}), std::uint64_t{0x1234'5678'9abc'def0});
    EXPECT_EQ(drawn, values);
    for (std::size_t i = 0; i < 1000; ++i)
        EXPECT_EQ(picks[i], (values[i] < 0.25 ? 0 : 2) + (values[i] < 0.5 ? 10 : 0));
}

/// Expects that `drawn` lies at or below `point` about as often as `chance` says: within five deviations.
template <class T>
void expect_share(const std::vector<T>& drawn, double point, double chance) {
    const auto size = static_cast<double>(drawn.size());
    EXPECT_NEAR(double(std::ranges::count_if(drawn, [&](T value) { return value <= point; })), chance * size,
                5 * std::sqrt(size * chance * (1 - chance)))
        << point;
}

TEST(random_numbers, each_distribution_has_its_shape) {
    if (yoke::test::skips_type<double>()) return;
    const yoke::scoped_team here(weighted_workers({1, 2, 4}));
    yoke::random_stream random(2026);
    constexpr std::size_t size = 100'000;
    const auto reals = array(random.uniform<double>(size, -2, 6)).to_vector();
    const auto dice = array(random.uniform<int>(size, -2, 5)).to_vector();
    const auto narrow = array(random.normal(size, 1, 2)).to_vector();
    const auto wide = array(random.normal<double>(size, 1, 2)).to_vector();
    for (int point = -2; point <= 6; ++point) {
        expect_share(reals, point, (point + 2) / 8.0);
        expect_share(dice, point - 1, (point + 2) / 8.0);
        expect_share(narrow, 2 * point - 3, std::erfc((2 - point) / std::sqrt(2)) / 2);
        expect_share(wide, 2 * point - 3, std::erfc((2 - point) / std::sqrt(2)) / 2);
    }
    for (const double chance : {0.0, 0.3, 1.0})
        expect_share(array(random.bernoulli(size, chance)).to_vector(), 0, 1 - chance);
    const auto picks = array(random.discrete(size, {0, 1, 0, 3, 0})).to_vector();
    for (const auto& [point, chance] : {std::pair(0, 0.0), {1, 0.25}, {2, 0.25}, {3, 1.0}})
        expect_share(picks, point, chance);
    EXPECT_EQ(yoke::max(random.uniform(size, 1, std::nextafter(1.0F, 2.0F))), 1);
}

TEST(random_numbers, a_parameter_out_of_range_is_refused_and_is_no_draw) {
    yoke::random_stream random(1);
    using yoke::argument_error;
    EXPECT_TRUE(throws<argument_error>([&] { random.uniform(1, 2, 2); }, {"2 to 2"}));
    EXPECT_TRUE(throws<argument_error>([&] { random.uniform<int>(1, 3, -3); }, {"3 to -3"}));
    EXPECT_TRUE(throws<argument_error>([&] { random.normal(1, 0, -1); }, {"deviation -1"}));
    EXPECT_TRUE(throws<argument_error>([&] { random.bernoulli(1, std::nan("")); }, {"nan"}));
    EXPECT_TRUE(throws<argument_error>([&] { random.discrete(1, {1, -1}); }, {"weight 1"}));
    EXPECT_TRUE(throws<argument_error>([&] { random.discrete(1, {}); }, {"0 weights"}));
    EXPECT_EQ(random.draw(), 0U);
}

} // namespace
