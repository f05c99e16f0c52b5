/// Whole numbers that hold any product of a few 64-bit ones, and ranges of them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <exception>
#include <utility>

namespace yoke::detail::analysis {

__extension__ using wide = __int128;

/// The numbers or the work have grown too large. Whoever catches it answers "unknown".
struct gave_up : std::exception {};

class step_budget {
public:
    explicit step_budget(std::size_t steps) : left_(steps) {}

    bool is_spent() const { return left_ == 0; }

    void spend(std::size_t steps) {
        left_ -= std::min(left_, steps);
        if (is_spent()) throw gave_up();
    }

private:
    std::size_t left_;
};

constexpr wide power_of_two(unsigned exponent) {
    return wide{1} << exponent;
}

inline wide magnitude(wide a) {
    return a < 0 ? -a : a;
}

/// Whether the processor's own arithmetic will do, which is many times quicker.
inline bool is_small(wide a) {
    return a > -power_of_two(56) && a < power_of_two(56);
}

/// Products stay below 2^112, so that sums of them need no check.
inline wide times(wide a, wide b) {
    if ((!is_small(a) || !is_small(b)) &&
        static_cast<double>(magnitude(a)) * static_cast<double>(magnitude(b)) > 0x1p112)
        throw gave_up();
    return a * b;
}

inline wide floor_of(wide a, wide b) {
    if (b == 1) return a;
    const wide toward_zero =
        is_small(a) && is_small(b) ? static_cast<std::int64_t>(a) / static_cast<std::int64_t>(b) : a / b;
    return toward_zero * b != a && (a < 0) != (b < 0) ? toward_zero - 1 : toward_zero;
}

inline wide ceiling_of(wide a, wide b) {
    return -floor_of(-a, b);
}

inline wide modulo(wide a, wide b) {
    return a - floor_of(a, b) * b;
}

inline wide common_divisor(wide a, wide b) {
    while (b != 0 && a != 1) a = std::exchange(b, modulo(a, b));
    return magnitude(a);
}

/// From `low` up to and including `high`.
struct interval {
    wide low = 0;
    wide high = 0;

    bool empty() const { return low > high; }
    bool is_point() const { return low == high; }
    wide size() const { return empty() ? 0 : high - low + 1; }
    bool includes(interval other) const { return low <= other.low && other.high <= high; }

    friend bool operator==(interval, interval) = default;
    friend interval operator&(interval a, interval b) {
        return {std::max(a.low, b.low), std::min(a.high, b.high)};
    }
    friend interval operator|(interval a, interval b) {
        return {std::min(a.low, b.low), std::max(a.high, b.high)};
    }
    friend interval operator+(interval a, interval b) { return {a.low + b.low, a.high + b.high}; }
    friend interval operator+(interval a, wide b) { return {a.low + b, a.high + b}; }
    friend interval operator*(interval a, wide b) {
        return b < 0 ? interval{times(a.high, b), times(a.low, b)}
                     : interval{times(a.low, b), times(a.high, b)};
    }
    friend interval operator*(interval a, interval b) { return a * b.low | a * b.high; }

    /// The numbers whose products with `b` are in `a`.
    friend interval operator/(interval a, wide b) {
        return b < 0 ? interval{ceiling_of(a.high, b), floor_of(a.low, b)}
                     : interval{ceiling_of(a.low, b), floor_of(a.high, b)};
    }
};

} // namespace yoke::detail::analysis
