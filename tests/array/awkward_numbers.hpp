/// Numbers at which conversions go wrong, drawn from a seed that --gtest_random_seed can change.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

namespace yoke::test {

/// It holds every number of every element type.
using exact = long double;

/// What the manual says becomes of `value` when it is stored as a `T`.
template <class T, class V>
T as_stored(V value) {
    using limits = std::numeric_limits<T>;
    if constexpr (std::is_floating_point_v<V> && std::is_integral_v<T> && !std::is_same_v<T, bool>) {
        if (std::isnan(value)) return 0;
        if (exact(value) <= exact(limits::min())) return limits::min();
        if (exact(value) >= exact(limits::max())) return limits::max();
    }
    return static_cast<T>(value);
}

inline const std::vector<exact>& awkward_numbers() {
    static const std::vector<exact> all = [] {
        std::vector<exact> numbers;
        const auto add = [&](exact size) { numbers.insert(numbers.end(), {size, -size}); };
        for (const double size : {0.1, 44.0, 300.0, 1e-300, 1e30, double{FLT_MAX}, 1e300, DBL_MAX, HUGE_VAL})
            add(size);
        for (const int power : {0, 1, 7, 8, 16, 24, 31, 32, 53, 63, 64})
            for (const exact step : {-1.0L, -0.5L, 0.0L, 0.5L, 1.0L}) add(std::ldexp(1.0L, power) + step);
        numbers.push_back(NAN);
        return numbers;
    }();
    return all;
}

/// The order of `sort`.
inline bool comes_before(exact a, exact b) {
    return a < b || (std::isnan(b) && !std::isnan(a));
}

/// All of them as `T`s, sorted, with repeats.
template <class T>
std::vector<T> awkward_elements() {
    std::vector<exact> sorted = awkward_numbers();
    std::sort(sorted.begin(), sorted.end(), comes_before);
    std::vector<T> elements;
    elements.reserve(sorted.size());
    for (const exact number : sorted)
        elements.push_back(as_stored<T>(std::is_integral_v<T> && std::isnan(number) ? HUGE_VALL : number));
    return elements;
}

class awkward_dice {
public:
    std::size_t below(std::size_t limit) { return random_() % limit; }

    template <class T>
    T draw() {
        return as_stored<T>(awkward_numbers()[below(awkward_numbers().size())]);
    }

    /// Calls `check` with scalars, each of one of the types, until the test fails.
    template <class... Types, class Check>
    void for_scalars_of(int rounds, const Check& check) {
        for (int round = 0; round < rounds && !testing::Test::HasFailure(); ++round) {
            std::size_t chosen = below(sizeof...(Types));
            ((chosen-- == 0 ? check(draw<Types>()) : void()), ...);
        }
    }

    template <class Check>
    void for_scalars(int rounds, const Check& check) {
        for_scalars_of<int, std::int64_t, std::uint64_t, float, double>(rounds, check);
    }

private:
    std::mt19937_64 random_{static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed))};
};

} // namespace yoke::test
