#include "array/scalar.hpp"

#include "array/operation_text.hpp"
#include "base/fail.hpp"
#include "base/numbers.hpp"
#include "launch/value_conversion.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace yoke::detail {

void store_number(long double value, scalar_type type, void* result) {
    with_number_type(type, [&]<class T>(T stored) {
        using limits = std::numeric_limits<T>;
        if constexpr (std::is_floating_point_v<T>) {
            stored = static_cast<T>(value);
        } else if (!std::isnan(value)) {
            stored = static_cast<T>(std::clamp<long double>(value, limits::min(), limits::max()));
        }
        std::memcpy(result, &stored, sizeof stored);
    });
}

void require_held(const char* what, long double value, scalar_type type) {
    if (number_as(value, type)) return;
    fail<argument_error>("{} is {}, but must be from {} to {} to fit the type {}", what, value_text(value),
                         value_text(*lone_number(*number_node(-HUGE_VALL, type))),
                         value_text(*lone_number(*number_node(HUGE_VALL, type))), name_of(type));
}

void require_count(const char* what, std::size_t count) {
    if (const auto meant = static_cast<std::ptrdiff_t>(count); meant < 0)
        fail<argument_error>("{} is {}, but must not be negative", what, meant);
}

graph number_node(long double value, scalar_type type) {
    std::uint64_t bytes = 0;
    store_number(value, type, &bytes);
    return scalar_node(type, &bytes);
}

graph rounded_node(long double value, scalar_type type) {
    graph node = number_node(value, type);
    const long double rounded = *lone_number(*node);
    if (rounded != value && (rounded == 0 || std::isinf(rounded)))
        node->unrounded = static_cast<double>(value);
    return node;
}

graph saturated_node(graph values, scalar_type type) {
    if (const auto value = lone_number(*values)) return number_node(*value, type);
    if (const scalar_type own = values->type; !holds_all_of(type, own)) {
        const bool is_signed = is_signed_integer(own);
        const long double limit = is_signed ? 0 : *lone_number(*number_node(HUGE_VALL, type));
        values = function_node(operation::call, is_signed ? "max" : "min", own, std::move(values),
                               number_node(limit, own));
    }
    return converted_node(std::move(values), type);
}

std::optional<long double> lone_number(const expression_node& node) {
    if (node.op != operation::scalar || node.extent.size) return std::nullopt;
    return read_number(node.scalar.data(), node.type);
}

bool holds_all_of(scalar_type type, scalar_type other) {
    if (is_floating(type) != is_floating(other)) return is_floating(type) && size_of(type) > size_of(other);
    if (is_signed_integer(type) == is_signed_integer(other)) return size_of(type) >= size_of(other);
    return is_signed_integer(type) && size_of(type) > size_of(other);
}

graph converted_node(graph values, scalar_type type) {
    if (values->type == type) return values;
    return operation_node(operation::convert, type, std::move(values));
}

bool is_true_of(operation op, long double a, long double b) {
    switch (op) {
    case operation::equal:
        return a == b;
    case operation::not_equal:
        return a != b;
    case operation::less:
        return a < b;
    case operation::less_equal:
        return a <= b;
    case operation::greater:
        return a > b;
    default:
        return a >= b;
    }
}

std::uint64_t modulo_64_bits(long double integer) {
    const auto magnitude = static_cast<std::uint64_t>(std::fmod(std::abs(integer), 0x1p64L));
    return integer < 0 ? 0 - magnitude : magnitude;
}

std::string value_text(long double value) {
    if (value == std::trunc(value) && std::abs(value) <= 0x1p64L) return fmt::format("{:.0f}", value);
    return fmt::format("{}", static_cast<double>(value));
}

} // namespace yoke::detail
