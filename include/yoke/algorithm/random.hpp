#pragma once

#include "yoke/array/expr.hpp"
#include "yoke/compile/source.hpp"
#include "yoke/team/team.hpp"

#include <concepts>
#include <cstdint>
#include <vector>

namespace yoke {

/// Counter-based random numbers (Philox4x32-10), as expressions that take no memory.
///
/// Each call is one draw, independent of all others. Its element i depends only on the seed, the draw's
/// number and i, so it has the same bits on any team, whatever the size and however often it is computed.
/// Only `normal` goes through functions that devices may round differently. An expression finds its team as
/// `indices` does. A call that throws `argument_error`, for a parameter that is out of range or not finite,
/// is no draw.
class YOKE_API random_stream {
public:
    explicit random_stream(std::uint64_t seed, std::uint64_t first_draw = 0)
        : seed_(seed), draw_(first_draw) {}

    /// The number of the next draw.
    std::uint64_t draw() const noexcept { return draw_; }

    /// Integers in which every bit is random.
    template <std::integral T = std::uint64_t>
        requires(!std::is_same_v<T, bool>)
    expr<T> bits(std::size_t size) {
        return detail::expr_of<std::uint64_t>(next("yoke_random_bits", scalar_type::u64, size));
    }

    /// Floating values from `low` up to but not including `high`.
    template <std::floating_point T = float>
    expr<T> uniform(std::size_t size, std::type_identity_t<T> low = 0, std::type_identity_t<T> high = 1) {
        return detail::expr_of<T>(uniform_reals(detail::scalar_of<T>, size, low, high));
    }

    /// The integers from `low` to `high`, both included, all of which `T` must hold. Their chances differ by
    /// at most 2^-64.
    template <std::integral T>
    expr<T> uniform(std::size_t size, long double low, long double high) {
        return detail::expr_of<std::uint64_t>(uniform_integers(detail::scalar_of<T>, size, low, high));
    }

    /// Values from a normal distribution. Devices may round their last digits differently.
    template <std::floating_point T = float>
    expr<T> normal(std::size_t size, std::type_identity_t<T> mean = 0,
                   std::type_identity_t<T> deviation = 1) {
        return detail::expr_of<T>(normal_reals(detail::scalar_of<T>, size, mean, deviation));
    }

    /// True with that `chance`.
    expr<bool> bernoulli(std::size_t size, double chance);

    /// The number k with a chance in proportion to `weights[k]`. The weights are kept on `home`.
    expr<std::int32_t> discrete(const team& home, std::size_t size, const std::vector<double>& weights);
    /// The number k with a chance in proportion to `weights[k]`. The weights are kept on `team::current()`.
    expr<std::int32_t> discrete(std::size_t size, const std::vector<double>& weights) {
        return discrete(team::current(), size, weights);
    }

private:
    detail::graph next(const char* function, scalar_type type, std::size_t size);
    detail::graph uniform_reals(scalar_type type, std::size_t size, double low, double high);
    detail::graph uniform_integers(scalar_type type, std::size_t size, long double low, long double high);
    detail::graph normal_reals(scalar_type type, std::size_t size, double mean, double deviation);

    std::uint64_t seed_;
    std::uint64_t draw_;
};

/// `code` with the generators declared before it, for a `kernel` or a `function`: `yoke_uniform_float(seed,
/// draw, index)` and its kin. The files that `code` includes are read now.
YOKE_API source with_random(const source& code);

} // namespace yoke
