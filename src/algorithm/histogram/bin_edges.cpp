#include "algorithm/histogram/bin_edges.hpp"

#include "array/operation_text.hpp"
#include "array/scalar.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace yoke::detail {
namespace {

/// The exponent of the lowest bit that is set in an edge, so that both are multiples of that power of two.
int unit_of(const even_bins& edges) {
    int unit = std::numeric_limits<int>::max();
    for (const long double edge : {edges.low, edges.high}) {
        if (edge == 0) continue;
        int exponent = 0;
        long double digits = std::ldexp(std::frexp(std::abs(edge), &exponent), 64);
        for (; digits != std::trunc(digits); --exponent) digits *= 2; // Where a long double has more bits.
        const auto low_bits = static_cast<std::uint64_t>(std::fmod(digits, 0x1p64L));
        unit = std::min(unit, exponent - 64 + std::countr_zero(low_bits));
    }
    return unit;
}

/// A sum of up to three products, kept without rounding as terms of rising size whose digits do not overlap.
class unrounded_sum {
public:
    /// `count` is an integer of at most 31 bits, so its product with each half of the digits is exact.
    [[nodiscard]] unrounded_sum plus(long double value, long double count) const {
        const long double spread = value * (0x1p32L + 1);
        const long double upper_half = spread - (spread - value);
        unrounded_sum result = *this;
        result.add(upper_half * count);
        result.add((value - upper_half) * count);
        return result;
    }

    /// It has the sign of the exact sum.
    long double rounded() const { return std::accumulate(terms_.begin(), terms_.begin() + size_, 0.0L); }

private:
    void add(long double carried) {
        for (long double& term : std::span(terms_).first(size_)) {
            const long double sum = carried + term;
            const long double taken = sum - carried;
            term = (carried - (sum - taken)) + (term - taken);
            carried = sum;
        }
        terms_.at(size_++) = carried;
    }

    std::array<long double, 6> terms_{};
    std::size_t size_ = 0;
};

template <class T>
T next_towards(T value, T goal) {
    if constexpr (std::is_floating_point_v<T>) {
        return std::nextafter(value, goal);
    } else {
        return goal < value ? value - 1 : value + 1;
    }
}

/// The least `T` that is no less than `sum / bins`, found in a few steps from a guess.
template <class T>
std::optional<T> least_reaching(const unrounded_sum& sum, long double bins) {
    using limits = std::numeric_limits<T>;
    const T highest = limits::has_infinity ? limits::infinity() : limits::max();
    const auto reaches = [&](T value) {
        return std::isinf(value) || sum.plus(static_cast<long double>(value), -bins).rounded() <= 0;
    };
    T least = std::max(converted<T>(sum.rounded() / bins), limits::lowest());
    while (least != limits::lowest() && reaches(least)) least = next_towards(least, limits::lowest());
    while (!reaches(least)) {
        if (least == highest) return std::nullopt;
        least = next_towards(least, highest);
    }
    return least;
}

} // namespace

template <class T>
std::optional<floating_edges> floating_formula(const even_bins& edges) {
    using limits = std::numeric_limits<T>;
    const auto bins = static_cast<long double>(edges.bins);
    const long double width = edges.high - edges.low;
    const auto origin = static_cast<T>(edges.low);
    const long double origin_place = (origin - edges.low) * bins / width;
    const int unit = unit_of(edges);
    // The estimate is rounded three times, each time by at most half an epsilon.
    const long double margin = 2 * limits::epsilon() * (bins + 1 + std::abs(origin_place));
    const bool is_clear_of_the_limits = std::abs(std::ilogb(width)) < limits::max_exponent / 2;
    if (!is_clear_of_the_limits || margin > 0.25L || std::ldexp(margin * width, -unit) > 0x1p61L)
        return std::nullopt;

    const long double largest = std::max(std::abs(edges.low), std::abs(edges.high));
    const std::array<long double, 8> wide{origin,           origin_place, bins / width, margin,
                                          edges.low * bins, width,        bins};
    std::array<T, 8> reals{};
    std::ranges::transform(wide, reals.begin(), converted<T, long double>);
    const std::uint64_t low = modulo_64_bits(std::ldexp(edges.low, -unit));
    return floating_edges{.type = scalar_of<T>,
                          .are_short = 2 * largest * bins <= std::ldexp(1.0L, unit + limits::digits),
                          .reals = {reinterpret_cast<const char*>(reals.data()), sizeof reals},
                          .start = low * edges.bins,
                          .width = modulo_64_bits(std::ldexp(edges.high, -unit)) - low,
                          .unit = unit};
}

std::optional<integer_edges> integer_formula(const even_bins& edges, scalar_type type) {
    const auto numbers = static_cast<long double>(UINT64_MAX >> (64 - 8 * size_of(type))) + 1;
    const long double least = is_signed_integer(type) ? -numbers / 2 : 0;
    // In units that make both edges whole, each result below 2^64 is exact.
    const long double units = std::ldexp(1.0L, -std::min(unit_of(edges), 0));
    const long double factor = units * static_cast<long double>(edges.bins);
    const long double width = edges.high - edges.low;
    const long double first = std::max<long double>(std::ceil(edges.low), least);
    const long double last = std::min<long double>(std::ceil(edges.high) - 1, least + (numbers - 1));
    if (first > last || std::max(width, 1.0L) * factor >= 0x1p64L) return std::nullopt;
    return integer_edges{.first = modulo_64_bits(first),
                         .span = modulo_64_bits(last - first),
                         .factor = modulo_64_bits(factor),
                         .offset = modulo_64_bits((first - edges.low) * factor),
                         .divisor = modulo_64_bits(width * units)};
}

/// Rounding the two fractions up adds less than `span + 1` units, which must not reach the next multiple of
/// `1 / divisor`.
std::optional<scaled_edges> without_division(const integer_edges& edges, std::size_t bins) {
    __extension__ using wide = unsigned __int128;
    const auto shift = static_cast<unsigned>(63 - std::bit_width(bins));
    const std::uint64_t common = std::gcd(edges.divisor, std::gcd(edges.factor, edges.offset));
    const std::uint64_t divisor = edges.divisor / common;
    const wide one = wide{1} << shift;
    if (one % divisor != 0 && (wide{edges.span} + 1) * divisor > one) return std::nullopt;
    const auto scaled = [&](std::uint64_t numerator) {
        return static_cast<std::uint64_t>((numerator / common * one + divisor - 1) / divisor);
    };
    return scaled_edges{edges.first, edges.span, scaled(edges.factor), scaled(edges.offset), shift};
}

template <class T>
std::vector<T> edge_table(const even_bins& edges) {
    const auto bins = static_cast<long double>(edges.bins);
    std::vector<T> table;
    for (std::size_t edge = 0; edge <= edges.bins; ++edge) {
        const auto k = static_cast<long double>(edge);
        const auto least =
            least_reaching<T>(unrounded_sum().plus(edges.low, bins - k).plus(edges.high, k), bins);
        if (!least) break;
        table.push_back(*least);
    }
    return table;
}

template std::optional<floating_edges> floating_formula<float>(const even_bins&);
template std::optional<floating_edges> floating_formula<double>(const even_bins&);
template std::vector<float> edge_table(const even_bins&);
template std::vector<double> edge_table(const even_bins&);
template std::vector<std::int64_t> edge_table(const even_bins&);
template std::vector<std::uint64_t> edge_table(const even_bins&);

} // namespace yoke::detail
