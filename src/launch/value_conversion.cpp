#include "launch/value_conversion.hpp"

#include "base/numbers.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace yoke::detail {
namespace {

float half_to_float(std::uint16_t bits) {
    const int exponent = (bits >> 10) & 31;
    const auto fraction = static_cast<float>(bits & 1023);
    float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

} // namespace

std::optional<long double> read_number(const void* bytes, scalar_type type) {
    std::optional<long double> number;
    if (type == scalar_type::f16) number = half_to_float(load_as<std::uint16_t>(bytes));
    with_number_type(type, [&]<class T>(T) { number = load_as<T>(bytes); });
    return number;
}

std::optional<std::string> number_as(long double number, scalar_type type) {
    std::optional<std::string> bytes;
    with_number_type(type, [&]<class T>(T) {
        const bool in_range =
            number >= std::numeric_limits<T>::lowest() && number <= std::numeric_limits<T>::max();
        if (std::is_integral_v<T> ? !in_range || number != std::trunc(number)
                                  : !in_range && std::isfinite(number))
            return;
        const auto converted = static_cast<T>(number);
        bytes.emplace(reinterpret_cast<const char*>(&converted), sizeof converted);
    });
    return bytes;
}

std::string number_text(const void* bytes, scalar_type type) {
    if (type == scalar_type::f16) return fmt::format("{}", half_to_float(load_as<std::uint16_t>(bytes)));
    std::string text;
    with_number_type(type, [&]<class T>(T) { text = fmt::format("{}", +load_as<T>(bytes)); });
    return text;
}

} // namespace yoke::detail
