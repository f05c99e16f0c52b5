#include "support/expect.hpp"
#include "support/skips.hpp"
#include "support/teams.hpp"

#include <yoke/yoke.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <utility>

namespace {

using yoke::array;
using yoke::expr;
using yoke::test::throws;
using yoke::test::weighted_workers;

template <class T>
using limits = std::numeric_limits<T>;

template <class A, class B>
using sum_t = yoke::value_t<decltype(std::declval<A>() + std::declval<B>())>;

static_assert(std::is_same_v<sum_t<array<std::uint8_t>, array<std::int16_t>>, int>);
static_assert(std::is_same_v<sum_t<array<int>, unsigned>, unsigned>);
static_assert(std::is_same_v<sum_t<array<float>, double>, float>);
static_assert(std::is_same_v<sum_t<array<float>, array<double>>, double>);
static_assert(std::is_same_v<sum_t<array<int>, double>, double>);
static_assert(std::is_same_v<sum_t<array<std::int64_t>, float>, float>);
static_assert(!std::is_assignable_v<expr<int>, array<int>>, "assigning to a slice must not compile");
static_assert(!std::is_constructible_v<bool, expr<bool>>, "if (x == y) must not compile");

/// Many formulas, each beside its host form. A scalar picks one at run time, so that all share a build.
template <class T>
class formula_table {
public:
    template <class Formula, class Expected>
    void add(const char* name, const Formula& formula, const Expected& expected_at) {
        row& added = rows_.emplace_back(name, expr<T>(formula));
        for (std::size_t i = 0; i < formula.size(); ++i)
            added.expected.push_back(static_cast<T>(expected_at(i)));
    }

    void check(double tolerance = 0) const {
        for (const row& tested : rows_) {
            expr<T> picked;
            for (const row& other : rows_)
                picked = where(expr<bool>(&other == &tested), other.formula, picked);
            const std::vector<T> got = array<T>(picked).to_vector();
            const auto wrong = std::ranges::mismatch(got, tested.expected, [&](T a, T b) {
                return a == b || std::abs(double(a) - double(b)) < tolerance * (1 + std::abs(double(b)));
            });
            EXPECT_TRUE(wrong.in1 == got.end()) << tested.name << " at " << wrong.in1 - got.begin() << " is "
                                                << *wrong.in1 << ", not " << *wrong.in2;
        }
    }

private:
    struct row {
        row(const char* label, expr<T> values) : name(label), formula(std::move(values)) {}
        const char* name;
        expr<T> formula;
        std::vector<T> expected;
    };
    std::vector<row> rows_;
};

/// Every pair of awkward values. In arrays this short, whole vectors and the scalar tail both get some.
template <class A, class B>
struct awkward_pairs {
    std::vector<A> a;
    std::vector<B> b;

    awkward_pairs() {
        for (const A left : awkward<A>())
            for (const B right : awkward<B>()) {
                a.push_back(left);
                b.push_back(right);
            }
    }

    template <class T>
    static std::vector<T> awkward() {
        return {T(7), T(-7), T(33), T(65), limits<T>::max(), T(1), limits<T>::min(), T(0), T(-1)};
    }
};

template <class A, class B>
void check_integer_operators() {
    const awkward_pairs<A, B> host;
    using common = decltype(A{} + B{});
    using wrapping = std::make_unsigned_t<common>;
    using shifted = decltype(+A{});
    const auto a = [&](std::size_t i) { return static_cast<common>(host.a[i]); };
    const auto b = [&](std::size_t i) { return static_cast<common>(host.b[i]); };
    const auto overflows = [&](std::size_t i) {
        return std::is_signed_v<common> && a(i) == limits<common>::min() && b(i) == common(-1);
    };
    const auto is_less = [&](std::size_t i) { return std::cmp_less(host.a[i], host.b[i]); };
    const auto left = [&](std::size_t i) { return static_cast<std::int64_t>(host.a[i]); };
    const auto right = [&](std::size_t i) { return static_cast<std::int64_t>(host.b[i]); };
    const auto places = [&](std::size_t i) { return wrapping(b(i)) % (8 * sizeof(shifted)); };

    const yoke::team workers = weighted_workers({15, 31, 35});
    const array<A> x(workers, host.a);
    const array<B> y(workers, host.b);
    formula_table<std::int64_t> table;
    table.add("+", x + y, [&](auto i) { return common(wrapping(a(i)) + wrapping(b(i))); });
    table.add("-", x - y, [&](auto i) { return common(wrapping(a(i)) - wrapping(b(i))); });
    table.add("*", x * y, [&](auto i) { return common(wrapping(a(i)) * wrapping(b(i))); });
    table.add("/", x / y, [&](auto i) { return b(i) == 0 ? 0 : overflows(i) ? a(i) : a(i) / b(i); });
    table.add("%", x % y, [&](auto i) { return b(i) == 0 ? a(i) : overflows(i) ? 0 : a(i) % b(i); });
    table.add("&", x & y, [&](auto i) { return a(i) & b(i); });
    table.add("|", x | y, [&](auto i) { return a(i) | b(i); });
    table.add("^", x ^ y, [&](auto i) { return a(i) ^ b(i); });
    table.add("<<", x << y, [&](auto i) { return host.a[i] << places(i); });
    table.add(">>", x >> y, [&](auto i) { return host.a[i] >> places(i); });
    table.add("==", x == y, [&](auto i) { return std::cmp_equal(host.a[i], host.b[i]); });
    table.add("!=", x != y, [&](auto i) { return std::cmp_not_equal(host.a[i], host.b[i]); });
    table.add("<", x < y, [&](auto i) { return std::cmp_less(host.a[i], host.b[i]); });
    table.add("<=", x <= y, [&](auto i) { return std::cmp_less_equal(host.a[i], host.b[i]); });
    table.add(">", x > y, [&](auto i) { return std::cmp_greater(host.a[i], host.b[i]); });
    table.add(">=", x >= y, [&](auto i) { return std::cmp_greater_equal(host.a[i], host.b[i]); });
    table.add("&&", x && y, [&](auto i) { return a(i) != 0 && b(i) != 0; });
    table.add("||", x || y, [&](auto i) { return a(i) != 0 || b(i) != 0; });
    table.add("!", !x, [&](auto i) { return a(i) == 0; });
    table.add("~", ~x, [&](auto i) { return ~host.a[i]; });
    table.add("negate", -x, [&](auto i) { return shifted(0 - wrapping(a(i))); });
    table.add("abs", abs(x),
              [&](auto i) { return shifted(host.a[i] > 0 ? wrapping(a(i)) : 0 - wrapping(a(i))); });
    table.add("min", min(x, y), [&](auto i) { return is_less(i) ? left(i) : right(i); });
    table.add("max", max(x, y), [&](auto i) { return is_less(i) ? right(i) : left(i); });
    table.add("popcount", popcount(x), [&](auto i) { return std::popcount(std::make_unsigned_t<A>(a(i))); });
    table.add("clz", clz(x), [&](auto i) { return std::countl_zero(std::make_unsigned_t<A>(a(i))); });
    table.add("narrowing", yoke::cast<std::int8_t>(y), [&](auto i) { return std::int8_t(host.b[i]); });
    table.check();
}

TEST(expression, narrow_integers_are_promoted_as_in_cpp) {
    check_integer_operators<std::int8_t, std::uint16_t>();
}

TEST(expression, signed_overflow_wraps_and_division_never_traps) {
    check_integer_operators<std::int32_t, std::int32_t>();
    check_integer_operators<std::int64_t, std::int16_t>();
}

TEST(expression, mixed_signs_compute_in_the_type_that_cpp_gives_them_and_compare_exactly) {
    check_integer_operators<std::int32_t, std::uint32_t>();
    check_integer_operators<std::uint8_t, std::uint64_t>();
}

template <class T>
void check_math_functions(double tolerance) {
    if (yoke::test::skips_type<T>()) return;
    std::vector<T> host(45);
    for (std::size_t i = 0; i < host.size(); ++i) host[i] = T(0.03) + T(0.021) * T(i);
    const array<T> x(weighted_workers({1}), host);
    const expr<T> y = x * 9 - 4;
    constexpr double pi = std::numbers::pi;

    formula_table<T> table;
#define ROW(formula, expected)                                                                               \
    table.add(#formula, formula, [&](std::size_t i) {                                                        \
        [[maybe_unused]] const double a = host[i], b = host[i] * 9 - 4;                                      \
        return expected;                                                                                     \
    })
#define ROW_1(name) ROW(name(x), std::name(a))
#define ROW_2(name) ROW(name(x, y), std::name(a, b))
    // clang-format off
    ROW_1(sin); ROW_1(cos); ROW_1(tan); ROW_1(asin); ROW_1(acos); ROW_1(atan); ROW_1(sinh); ROW_1(cosh);
    ROW_1(tanh); ROW_1(asinh); ROW_1(atanh); ROW_1(exp); ROW_1(exp2); ROW_1(expm1); ROW_1(log); ROW_1(log2);
    ROW_1(log10); ROW_1(log1p); ROW_1(logb); ROW_1(ilogb); ROW_1(sqrt); ROW_1(cbrt); ROW_1(erf); ROW_1(erfc);
    ROW_1(tgamma); ROW_1(lgamma);
    ROW_2(atan2); ROW_2(pow); ROW_2(hypot); ROW_2(fmod); ROW_2(remainder); ROW_2(copysign); ROW_2(nextafter);
    ROW_2(fmin); ROW_2(fmax); ROW_2(fdim);
    // clang-format on
    table.check(tolerance);

    table = {};
    ROW(acosh(x + 1), std::acosh(a + 1));
    ROW(sinpi(x) + 2 * cospi(x), std::sin(pi * a) + 2 * std::cos(pi * a));
    ROW(tanpi(x / 4), std::tan(pi * a / 4));
    ROW(asinpi(x) - acospi(x) + atanpi(x), (std::asin(a) - std::acos(a) + std::atan(a)) / pi);
    ROW(atan2pi(x, y), std::atan2(a, b) / pi);
    ROW(degrees(x) + radians(y), a * 180 / pi + b * pi / 180);
    ROW(exp10(x) * rsqrt(x) + powr(x, x), std::pow(10, a) / std::sqrt(a) + std::pow(a, a));
    ROW(ldexp(x, 3) + pown(x, 3) + rootn(x, 3), 8 * a + a * a * a + std::cbrt(a));
    ROW(ceil(y) * floor(y) + trunc(y), std::ceil(b) * std::floor(b) + std::trunc(b));
    ROW(round(y) + rint(y) + sign(y) * abs(y), std::round(b) + std::rint(b) + b);
    ROW(minmag(x, y) - maxmag(x, y), a < std::abs(b) ? a - b : b - a);
    ROW(step(x, y) + smoothstep(0, 1, x), (b < a ? 0 : 1) + a * a * (3 - 2 * a));
    ROW(fma(x, y, x) + mix(x, y, x), a * b + a + a + (b - a) * a);
    ROW(clamp(y, -1, 2), std::clamp(b, -1.0, 2.0));
#undef ROW_2
#undef ROW_1
#undef ROW
    table.check(tolerance);
}

TEST(expression, float_functions_match_the_standard_library) {
    check_math_functions<float>(1e-5);
}

TEST(expression, double_functions_match_the_standard_library) {
    check_math_functions<double>(1e-12);
}

TEST(expression, special_floating_values_compare_and_convert_as_documented) {
    constexpr float nan = limits<float>::quiet_NaN();
    constexpr float inf = limits<float>::infinity();
    const std::vector<float> some{nan, inf, -inf, -0.0F, 0.5F, -2.9F, 3e9F};
    const std::vector<int> as_int{0, limits<int>::max(), limits<int>::min(), 0, 0, -2, limits<int>::max()};
    std::vector<float> host(16 + 15);
    for (std::size_t i = 0; i < host.size(); ++i) host[i] = some[i % some.size()];
    const array<float> x(weighted_workers({1}), host);

    formula_table<int> table;
    table.add("int", yoke::cast<int>(x), [&](auto i) { return as_int[i % some.size()]; });
    table.add("bool", yoke::cast<bool>(x), [&](auto i) { return host[i] != 0; });
    table.add("<=", x <= 0.5, [&](auto i) { return host[i] <= 0.5F; });
    table.add("!=", x != 0.5, [&](auto i) { return host[i] != 0.5F; });
    table.add("isnan", isnan(x), [&](auto i) { return std::isnan(host[i]); });
    table.add("isinf", isinf(x), [&](auto i) { return std::isinf(host[i]); });
    table.add("isfinite", isfinite(x), [&](auto i) { return std::isfinite(host[i]); });
    table.add("isnormal", isnormal(x), [&](auto i) { return std::isnormal(host[i]); });
    table.add("negate", signbit(-x) && x == 0, [&](auto) { return false; });
    table.add("signbit", signbit(x) && !isnan(x), [&](auto i) { return std::signbit(host[i]); });
    table.add("min", isnan(min(x, 1)), [&](auto) { return false; });
    table.add("add_sat", add_sat(yoke::cast<int>(x), 1) == sub_sat(yoke::cast<int>(x), -1),
              [&](auto) { return true; });
    table.add("mul_hi", mul_hi(yoke::cast<int>(x), 4), [&](auto i) { return as_int[i % some.size()] >> 30; });
    table.check();
}

TEST(expression, a_choice_in_place_writes_every_changed_bit) {
    array<float> x(yoke::test::weighted_workers({1, 2}), 100);
    x = yoke::where(yoke::indices(100) % 37 == 5, -0.0F, x);
    const std::vector<float> got = x.to_vector();
    for (std::size_t i = 0; i < got.size(); ++i) EXPECT_EQ(std::signbit(got[i]), i % 37 == 5) << i;
}

TEST(expression, every_digit_of_a_constant_counts) {
    const array<float> x(weighted_workers({1}), {1, 2, 4});
    EXPECT_EQ(array<float>(x * 1.2345678F).to_vector(),
              (std::vector{1.2345678F, 2 * 1.2345678F, 4 * 1.2345678F}));
}

TEST(expression, float_division_and_square_root_are_correctly_rounded) {
    std::vector<float> host(1000);
    std::iota(host.begin(), host.end(), 1.0F);
    const array<float> x(weighted_workers({1}), host);
    for (float& value : host) value = std::sqrt(value / 7);
    EXPECT_EQ(array<float>(sqrt(x / 7)).to_vector(), host);
}

TEST(expression, indices_count_through_all_parts_and_take_the_team_of_the_target) {
    std::vector<std::int64_t> expected(1003);
    std::iota(expected.begin(), expected.end(), 0);
    for (const yoke::team& workers : yoke::test::teams_of_one_to_three()) {
        array<std::int64_t> x(workers, 5);
        x = yoke::indices(expected.size());
        EXPECT_EQ(x.team(), workers);
        EXPECT_EQ(x.to_vector(), expected);
        EXPECT_EQ(yoke::array(yoke::indices(workers, 3)).team(), workers);
    }
}

TEST(expression, is_a_snapshot_of_its_operands) {
    array<int> x(weighted_workers({1, 1}), {1, 2, 3});
    const expr<int> plus_one = x + 1;
    x = plus_one;
    x = plus_one + 1;
    EXPECT_EQ(x.to_vector(), (std::vector{3, 4, 5}));
    x = {};
    EXPECT_EQ(array<int>(plus_one).to_vector(), (std::vector{2, 3, 4}));
}

TEST(expression, one_grown_in_a_long_loop_is_cut_into_kernels) {
    const array<unsigned> x(weighted_workers({1, 1}), {1, 2, 3});
    std::vector<unsigned> expected(3);
    expr<unsigned> horner;
    for (unsigned k = 0; k < 30'000; ++k) {
        horner = horner * x + k;
        for (unsigned i = 0; i < 3; ++i) expected[i] = expected[i] * (i + 1) + k;
    }
    EXPECT_EQ(array<unsigned>(horner).to_vector(), expected);
}

TEST(expression, shared_terms_are_computed_once_however_often_they_are_used) {
    expr<std::uint64_t> doubled = array<std::uint64_t>(weighted_workers({1}), {1, 3});
    for (int k = 0; k < 60; ++k) doubled = doubled + doubled;
    EXPECT_EQ(yoke::array(doubled).to_vector(),
              (std::vector{std::uint64_t{1} << 60, std::uint64_t{3} << 60}));
}

TEST(expression, more_arrays_than_a_kernel_takes_can_be_added) {
    const yoke::team workers = weighted_workers({1, 1});
    expr<int> total;
    for (int k = 1; k <= 100; ++k) total += array<int>(workers, {k, -k});
    EXPECT_EQ(array<int>(total).to_vector(), (std::vector{5050, -5050}));
}

TEST(expression, operands_of_different_sizes_or_teams_are_refused_with_both) {
    const yoke::team everyone = yoke::team::all();
    const array<int> three(everyone[0], {1, 2, 3});
    const array<int> four(everyone[0], {1, 2, 3, 4});
    const array<int> elsewhere(everyone[1], {1, 2, 3});
    EXPECT_TRUE(throws<yoke::argument_error>([&] { three + four; }, {"3 and 4"}));
    EXPECT_TRUE(throws<yoke::argument_error>([&] { three + array<int>(); }, {"3 and 0"}));
    EXPECT_TRUE(throws<yoke::argument_error>(
        [&] { three + elsewhere; }, {"worker " + std::to_string(everyone[0].id()), everyone[0].name(),
                                     "worker " + std::to_string(everyone[1].id()), "to("}));
    EXPECT_TRUE(throws<yoke::argument_error>([] { expr<int>(1).size(); }, {"no size"}));
}

} // namespace
