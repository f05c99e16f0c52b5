/// The host's exact arithmetic on the edges of equal bins.
#pragma once

#include "yoke/base/element_type.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace yoke::detail {

/// `bins` equal parts of [low, high), where both are finite and `low` is the smaller.
struct even_bins {
    std::size_t bins;
    long double low;
    long double high;
};

/// The parameters of floating_bins.cl, which says what they mean.
struct floating_edges {
    scalar_type type;
    bool are_short;
    std::string reals; ///< The bytes of a vector of eight `type`s.
    std::uint64_t start;
    std::uint64_t width;
    int unit;
};

/// An integer from `first` to `first + span` is in bin `((it - first) * factor + offset) / divisor`, in which
/// nothing overflows. Others are in none.
struct integer_edges {
    std::uint64_t first; ///< Modulo 2^64.
    std::uint64_t span;
    std::uint64_t factor;
    std::uint64_t offset;
    std::uint64_t divisor;
};

/// The formula by which a device finds the bin of a `float` or `double`. Nothing if it would not be exact.
template <class T>
std::optional<floating_edges> floating_formula(const even_bins& edges);

/// The same for an integer of that `type`.
std::optional<integer_edges> integer_formula(const even_bins& edges, scalar_type type);

/// The same bins without a division: `((it - first) * factor + offset) >> shift`, where `shift` is at
/// least 32.
struct scaled_edges {
    std::uint64_t first;
    std::uint64_t span;
    std::uint64_t factor;
    std::uint64_t offset;
    unsigned shift;
};

/// Nothing if it would not be exact.
std::optional<scaled_edges> without_division(const integer_edges& edges, std::size_t bins);

/// For each edge that some `T` reaches, the least one that does. `T` is `float`, `double`, or an integer of
/// 64 bits.
template <class T>
std::vector<T> edge_table(const even_bins& edges);

} // namespace yoke::detail
