#include "base/sizes.hpp"

#include "base/fail.hpp"

#include <limits>

namespace yoke::detail {

std::size_t checked_product(std::size_t a, std::size_t b, std::string_view what) {
    std::size_t product = 0;
    if (__builtin_mul_overflow(a, b, &product))
        fail<argument_error>("{} is too large: {} times {} does not fit in 64 bits", what, a, b);
    return product;
}

std::size_t saturated_product(std::size_t a, std::size_t b) {
    std::size_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? std::numeric_limits<std::size_t>::max() : product;
}

std::string format_bytes(std::size_t bytes) {
    if (bytes < kib) return fmt::format("{} bytes", bytes);
    auto amount = static_cast<double>(bytes) / kib;
    for (const char* unit : {"KiB", "MiB", "GiB"}) {
        if (amount < kib) return fmt::format("{:.1f} {}", amount, unit);
        amount /= kib;
    }
    return fmt::format("{:.1f} TiB", amount);
}

} // namespace yoke::detail
