#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace yoke::detail {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;
inline constexpr std::size_t gib = 1024 * mib;

constexpr std::size_t divide_up(std::size_t value, std::size_t divisor) {
    return value / divisor + (value % divisor != 0 ? 1 : 0);
}

constexpr std::size_t round_down(std::size_t value, std::size_t step) {
    return value / step * step;
}

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
    return divide_up(value, step) * step;
}

/// `a * b`, or an `argument_error` that names `what` if the product overflows.
std::size_t checked_product(std::size_t a, std::size_t b, std::string_view what);

/// `a * b`, or the largest size if the product overflows.
std::size_t saturated_product(std::size_t a, std::size_t b);

/// A byte count for people: "512 bytes", "41.0 GiB".
std::string format_bytes(std::size_t bytes);

} // namespace yoke::detail
