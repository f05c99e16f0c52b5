// Every call that takes a scalar, with awkward ones of several types, against the host's exact arithmetic.
// Scalars are kernel arguments, so the kernels are few however many are drawn.
#include "array/awkward_numbers.hpp"
#include "support/expect.hpp"
#include "support/teams.hpp"

#include <yoke/yoke.hpp>

#include <array>
#include <functional>
#include <iomanip>

namespace {

using yoke::array;
using yoke::expr;
using yoke::test::as_stored;
using yoke::test::awkward_dice;
using yoke::test::awkward_elements;
using yoke::test::best_workers;
using yoke::test::comes_before;
using yoke::test::exact;
using yoke::test::throws;
using numbers = std::vector<exact>;

template <class T>
numbers numbers_of(const array<T>& values) {
    const std::vector<T> host = values.to_vector();
    return {host.begin(), host.end()};
}

template <class T, std::size_t size>
numbers numbers_of(const std::array<T, size>& components) {
    return {components.begin(), components.end()};
}

/// `scalar` is for the message.
void expect_numbers(const char* what, exact scalar, const numbers& got, const numbers& expected) {
    ASSERT_EQ(got.size(), expected.size()) << what << " with " << std::setprecision(21) << scalar;
    for (std::size_t i = 0; i < got.size(); ++i)
        ASSERT_TRUE(got[i] == expected[i] || (std::isnan(got[i]) && std::isnan(expected[i])))
            << what << " with " << std::setprecision(21) << scalar << ": answer " << i << " is " << got[i]
            << ", not " << expected[i];
}

/// What the manual says that elements of type `T` are compared with.
template <class T>
exact as_compared(exact scalar) {
    if constexpr (std::is_floating_point_v<T>)
        if (const auto rounded = static_cast<T>(scalar); rounded != 0 && !std::isinf(rounded)) return rounded;
    return scalar;
}

/// A bit for each comparison, both ways round.
template <class A, class B>
auto all_comparisons(const A& a, const B& b) {
    std::conditional_t<yoke::array_like<A>, expr<int>, int> bits = 0;
    const auto add = [&](const auto& left, const auto& right) {
        bits = 8 * bits + 4 * (left == right) + 2 * (left < right) + (left <= right);
        bits = 8 * bits + 4 * (left != right) + 2 * (left > right) + (left >= right);
    };
    add(a, b);
    add(b, a);
    return bits;
}

void expect_comparisons(const char* type, const expr<int>& got, const numbers& left, const numbers& right) {
    numbers expected;
    for (std::size_t i = 0; i < left.size(); ++i) expected.push_back(all_comparisons(left[i], right[i]));
    expect_numbers(type, right.front(), numbers_of(array(got)), expected);
}

template <class T>
void check_comparisons() {
    const array<T> x(best_workers(1), awkward_elements<T>());
    const numbers host = numbers_of(x);
    awkward_dice().for_scalars(200, [&](auto scalar) {
        expect_comparisons(name_of(yoke::element_type_of<T>.scalar), all_comparisons(x, scalar), host,
                           numbers(host.size(), as_compared<T>(exact(scalar))));
    });
}

TEST(any_scalar, is_compared_exactly) {
    check_comparisons<std::uint8_t>();
    check_comparisons<std::int64_t>();
    check_comparisons<std::uint64_t>();
    check_comparisons<float>();
}

template <class A, class B>
void check_array_comparisons() {
    std::vector<A> left;
    std::vector<B> right;
    const std::vector<B> others = awkward_elements<B>();
    for (const A each : awkward_elements<A>()) {
        left.insert(left.end(), others.size(), each);
        right.insert(right.end(), others.begin(), others.end());
    }
    const array<A> a(best_workers(1), left);
    const array<B> b(a.team(), right);
    expect_comparisons("arrays", all_comparisons(a, b), numbers_of(a), numbers_of(b));
}

TEST(any_two_arrays, are_compared_exactly) {
    check_array_comparisons<int, std::uint64_t>();
    check_array_comparisons<std::int64_t, float>();
}

struct search_answers {
    std::array<std::size_t, 7> positions;
    numbers removed;
    numbers replaced;
};

void expect_searches(const search_answers& got, numbers host, exact wanted) {
    const auto place = [&](auto found) { return exact(found - host.begin()); };
    const auto [lower, upper] = std::equal_range(host.begin(), host.end(), wanted, comes_before);
    expect_numbers("a search", wanted, numbers_of(got.positions),
                   {place(std::find(host.begin(), host.end(), wanted)),
                    place(std::search_n(host.begin(), host.end(), 2, wanted)), place(lower), place(upper),
                    place(lower), place(upper), exact(lower != upper)});
    numbers replaced = host;
    std::replace(replaced.begin(), replaced.end(), wanted, 77.0L);
    expect_numbers("replace", wanted, got.replaced, replaced);
    std::erase(host, wanted);
    expect_numbers("remove", wanted, got.removed, host);
}

template <class T>
void check_searches() {
    const array<T> x(best_workers(1), awkward_elements<T>());
    const numbers host = numbers_of(x);
    awkward_dice().for_scalars(120, [&](auto scalar) {
        array<T> removed = x;
        array<T> replaced = x;
        yoke::remove(removed, scalar);
        yoke::replace(replaced, scalar, 77);
        const auto [lower, upper] = yoke::equal_range(x, scalar);
        expect_searches({{yoke::find(x, scalar), yoke::search_n(x, 2, scalar), yoke::lower_bound(x, scalar),
                          yoke::upper_bound(x, scalar), lower, upper, yoke::binary_search(x, scalar)},
                         numbers_of(removed),
                         numbers_of(replaced)},
                        host, as_compared<T>(exact(scalar)));
    });
}

TEST(any_scalar, is_found_removed_and_replaced_only_where_it_is) {
    check_searches<std::uint32_t>();
    check_searches<float>();
}

template <class T>
void check_plain_stores() {
    const yoke::team home = best_workers(1);
    awkward_dice().for_scalars(150, [&](auto scalar) {
        auto filled = array<T>::filled(home, 2, scalar);
        array<T> assigned(home, 3);
        assigned = scalar;
        array<T> changed(home, 2);
        changed.set(0, scalar);
        changed.assign(1, yoke::constant<T>(1, scalar));
        expect_numbers(name_of(yoke::element_type_of<T>.scalar), exact(scalar),
                       {exact(filled[1]), exact(assigned[2]), exact(changed[0]), exact(changed[1])},
                       numbers(4, exact(as_stored<T>(scalar))));
    });
}

TEST(any_scalar, is_stored_as_cast_converts) {
    check_plain_stores<bool>();
    check_plain_stores<std::uint8_t>();
    check_plain_stores<std::int16_t>();
    check_plain_stores<std::int64_t>();
    check_plain_stores<std::uint64_t>();
    check_plain_stores<float>();
}

TEST(any_scalar, is_converted_alike_by_every_call_that_makes_an_element_of_it) {
    const yoke::function<int(int)> same(yoke::source::from_string("int same(int x) { return x; }"), "same");
    const array<int> zero(best_workers(1), 1);
    awkward_dice().for_scalars(100, [&](auto scalar) {
        array<int> replaced = zero;
        array<int> scattered = zero;
        yoke::replace(replaced, 0, scalar);
        yoke::scatter(scalar, zero, scattered);
        const array made =
            yoke::zip<std::array<int, 4>>(zero, scalar, same(scalar), yoke::iota<int>(1, scalar));
        const std::array answers{made[0][1],
                                 made[0][2],
                                 made[0][3],
                                 replaced[0],
                                 scattered[0],
                                 yoke::exclusive_scan(zero, scalar)[0],
                                 yoke::exclusive_scan(zero, scalar, std::plus{})[0],
                                 yoke::exclusive_scan_by_key(zero, zero, scalar)[0]};
        expect_numbers("an int", exact(scalar), numbers_of(answers), numbers(8, as_stored<int>(scalar)));
    });
}

TEST(any_scalar, gives_a_compound_assignment_the_converted_result_of_its_arithmetic) {
    const std::vector<std::uint8_t> host = awkward_elements<std::uint8_t>();
    awkward_dice().for_scalars_of<std::uint64_t, double>(60, [&](auto scalar) {
        array<std::uint8_t> x(best_workers(1), host);
        x -= scalar;
        numbers expected;
        for (const std::uint8_t each : host) expected.push_back(as_stored<std::uint8_t>(each - scalar));
        expect_numbers("-=", exact(scalar), numbers_of(x), expected);
    });
}

using extremes = std::array<std::uint64_t, 4>;

/// The components are the smaller, the larger, the one clamped from `scalar` to 300, and a choice of the
/// larger.
void expect_extremes(const array<extremes>& got, const numbers& host, exact scalar) {
    const auto wrapped = [](exact integer) { return integer < 0 ? integer + 0x1p64L : integer; };
    const std::vector<extremes> components = got.to_vector();
    for (std::size_t i = 0; i < host.size() && !testing::Test::HasFailure(); ++i) {
        const exact larger = std::max(host[i], scalar);
        expect_numbers("an extreme", scalar, numbers_of(components[i]),
                       {wrapped(std::min(host[i], scalar)), wrapped(larger),
                        wrapped(std::min(larger, 300.0L)), wrapped(larger)});
    }
}

template <class T>
void check_extremes() {
    const array<T> x(best_workers(1), awkward_elements<T>());
    awkward_dice().for_scalars_of<int, std::uint64_t>(60, [&](auto scalar) {
        const auto larger = yoke::max(x, scalar);
        const auto clamped = yoke::clamp(x, scalar, 300);
        const auto chosen = yoke::where(x < scalar, scalar, x);
        if (std::is_unsigned_v<T> && exact(scalar) < 0) {
            EXPECT_TRUE(
                throws<yoke::argument_error>([&] { yoke::min(x, scalar); }, {"min", std::to_string(scalar)}));
            EXPECT_EQ(array<T>(larger).to_vector(), x.to_vector());
        } else {
            expect_extremes(yoke::zip<extremes>(yoke::min(x, scalar), larger, clamped, chosen), numbers_of(x),
                            exact(scalar));
        }
    });
}

TEST(any_scalar, gives_the_true_minimum_and_maximum_or_is_refused) {
    check_extremes<int>();
    check_extremes<unsigned>();
}

TEST(any_scalar, bounds_random_integers_as_given_or_is_refused) {
    const yoke::team home = best_workers(1);
    yoke::random_stream random(1);
    awkward_dice().for_scalars(300, [&](auto scalar) {
        const auto draw = [&] { return random.uniform<std::int8_t>(8000, scalar, 2.5); };
        const exact lowest = std::ceil(exact(scalar));
        if (lowest >= -128 && lowest <= 2) {
            const std::vector<std::int8_t> drawn = array<std::int8_t>(home, draw()).to_vector();
            const auto [least, most] = std::minmax_element(drawn.begin(), drawn.end());
            expect_numbers("uniform", exact(scalar), {exact(*least), exact(*most)}, {lowest, 2});
        } else {
            EXPECT_TRUE(throws<yoke::argument_error>(draw, {"uniform"})) << scalar;
        }
    });
}

/// The sum of products of finite numbers and counts, in digits of 16 bits.
class wide_sum {
public:
    void add(exact value, std::int64_t count) {
        int exponent = 0;
        auto digits = static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(value), &exponent), 64));
        const std::int64_t factor = value < 0 ? -count : count;
        for (int place = exponent + 1100; digits != 0; digits >>= 16, place += 16)
            digits_.at(place / 16) += static_cast<std::int64_t>((digits & 0xffff) << place % 16) * factor;
    }

    bool is_negative() const {
        std::int64_t carry = 0;
        for (const std::int64_t digit : digits_) carry = (digit + carry) >> 16;
        return carry < 0;
    }

private:
    std::array<std::int64_t, 140> digits_{};
};

struct bin_rule {
    std::int64_t bins;
    exact low;
    exact high;

    /// Roughly.
    exact edge(std::int64_t k) const { return (low * exact(bins - k) + high * exact(k)) / exact(bins); }

    bool is_below(exact value, std::int64_t k) const {
        wide_sum sum;
        sum.add(value, bins);
        sum.add(low, k - bins);
        sum.add(high, -k);
        return sum.is_negative();
    }

    std::vector<std::uint64_t> counts(const numbers& values) const {
        std::vector<std::uint64_t> result(bins);
        for (const exact value : values) {
            if (std::isnan(value) || value < low || value >= high) continue;
            std::int64_t bin = 0;
            for (std::int64_t end = bins; end - bin > 1;) {
                const std::int64_t middle = (bin + end) / 2;
                (is_below(value, middle) ? end : bin) = middle;
            }
            ++result[bin];
        }
        return result;
    }
};

/// Edges with few digits, with all those of a `float` or a `double`, or awkward ones.
template <class T>
bin_rule draw_bin_rule(awkward_dice& dice) {
    const std::size_t kind = dice.below(4);
    const auto edge = [&]() -> exact {
        const double few_digits = double(dice.below(401)) / 2 - 100;
        if (kind == 0) return dice.below(4) == 0 ? 0 : few_digits;
        if (kind == 1) return static_cast<float>(few_digits / 7);
        if (kind == 2) return dice.below(4) == 0 ? 0 : few_digits / 10;
        return dice.below(2) == 0 ? exact(dice.draw<double>()) : exact(dice.draw<std::uint64_t>());
    };
    constexpr std::array counts{1, 2, 3, 10, 41, 256, 1000, 30'000};
    // Where the edges may be searched, few bins keep to one kernel.
    const bool has_formula = kind == 0 || (kind != 3 && std::is_floating_point_v<T>);
    const int bins = counts.at(dice.below(has_formula ? counts.size() : 4));
    while (true) {
        const exact low = edge();
        const exact high = dice.below(5) == 0 ? -low : edge();
        if (low < high && std::isfinite(high - low)) return {bins, low, high};
    }
}

/// The awkward ones, and those next to both ends, the middle and some other edges.
template <class T>
std::vector<T> elements_for(const bin_rule& rule, awkward_dice& dice) {
    std::vector<T> host = awkward_elements<T>();
    for (std::int64_t sample = 0; sample < 16; ++sample) {
        const exact edge =
            rule.edge(sample < 3 ? rule.bins * sample / 2 : std::int64_t(dice.below(rule.bins)));
        const T near = as_stored<T>(edge);
        if constexpr (std::is_integral_v<T>) {
            host.insert(host.end(), {as_stored<T>(edge - 1), near, as_stored<T>(edge + 1)});
        } else {
            host.insert(host.end(),
                        {std::nextafter(near, -T(INFINITY)), near, std::nextafter(near, T(INFINITY))});
        }
    }
    return host;
}

template <class T>
void check_histograms() {
    awkward_dice dice;
    for (int round = 0; round < 120; ++round) {
        const bin_rule rule = draw_bin_rule<T>(dice);
        const array<T> x(best_workers(1), elements_for<T>(rule, dice));
        ASSERT_TRUE(yoke::histogram(x, rule.bins, rule.low, rule.high).to_vector() ==
                    rule.counts(numbers_of(x)))
            << name_of(yoke::element_type_of<T>.scalar) << " in " << rule.bins << " bins from "
            << std::setprecision(21) << rule.low << " to " << rule.high;
    }
}

TEST(any_edges, put_each_element_in_the_bin_of_exact_arithmetic) {
    check_histograms<float>();
    check_histograms<double>();
    check_histograms<int>();
    check_histograms<std::uint64_t>();
}

} // namespace
