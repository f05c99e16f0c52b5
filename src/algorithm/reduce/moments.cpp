// Means and variances. Those of integers use only integers on the devices, and so need no fp64.
#include "algorithm/reduce/partials.hpp"
#include "algorithm/reduce/vectors.hpp"
#include "array/operation_text.hpp"
#include "array/scalar.hpp"
#include "array/spread_source.hpp"
#include "base/fail.hpp"

#include <cmath>

namespace yoke::detail {
namespace {

/// A sum that neither wraps round nor overflows.
struct wide_total {
    long double rounded = 0;
    std::uint64_t low_bits = 0; ///< Of a sum of integers, which they give exactly.

    wide_total operator+(const wide_total& other) const {
        return {rounded + other.rounded, low_bits + other.low_bits};
    }
};

/// No group's own sum may wrap round.
wide_total total_of_groups(graph values, std::size_t /*first*/ = 0) {
    const scalar_type type = values->type;
    const auto partials = reduce_on_devices(reduction::sum, fused_expression({std::move(values)}));
    return pairwise_sum(std::span(partials), [&](const partial_result& partial) {
        if (type == scalar_type::f32) return wide_total{value_of<float>(partial)};
        if (type == scalar_type::f64) return wide_total{value_of<double>(partial)};
        return wide_total{static_cast<long double>(value_of<std::int64_t>(partial)), partial.value};
    });
}

wide_total total_of_ranks(graph values) {
    if (values->spread == nullptr) return total_of_groups(std::move(values));
    const std::vector<wide_total> totals = answers_by_piece("mean", values, &total_of_groups);
    return pairwise_sum(std::span(totals), [](const wide_total& total) { return total; });
}

/// A mean may be finite though the sum is too large for the type, so such a sum is taken again, scaled down.
template <class T>
long double floating_wide_sum(const graph& values) {
    const long double plain = total_of_ranks(values).rounded;
    if (std::isfinite(plain)) return plain;
    return total_of_ranks(graph_of(expr_of<T>(values) * 0x1p-32F)).rounded * 0x1p32L;
}

/// It reads 64-bit integers twice.
wide_total wide_sum(graph values) {
    const scalar_type type = values->type;
    if (type == scalar_type::f32) return {floating_wide_sum<float>(values)};
    if (type == scalar_type::f64) return {floating_wide_sum<double>(values)};
    if (size_of(type) < 8) return total_of_ranks(std::move(values));
    const auto half = [&](operation op, std::uint64_t by) {
        return total_of_ranks(operation_node(op, type, values, scalar_node(type, &by)));
    };
    const wide_total high = half(operation::shift_right, 32);
    return wide_total{high.rounded * 0x1p32L, high.low_bits << 32} + half(operation::bit_and, 0xffff'ffff);
}

/// Counting from the first element keeps the digits of values that lie close together far from 0.
template <class T>
long double floating_squared_deviations(graph values) {
    const T origin = yoke::sum(expr_of<T>(sliced(values, 0, 1)));
    const expr<T> shifted = expr_of<T>(std::move(values)) - origin;
    const expr<T> deviations = shifted - yoke::mean(shifted);
    return wide_sum(graph_of(deviations * deviations)).rounded;
}

/// Counts from the integer nearest the mean. The squares are then exact, and taking off what that centre adds
/// to their sum at most halves it. `T` holds every element.
template <class T>
long double integer_squared_deviations(const graph& values) {
    const std::size_t count = element_count(values);
    const auto size = static_cast<long double>(count);
    const wide_total total = wide_sum(values);
    const auto excess_over = [&](std::uint64_t centre) {
        return static_cast<long double>(static_cast<std::int64_t>(total.low_bits - centre * count));
    };
    // A quarter of the mean fits a signed integer, however it was rounded.
    std::uint64_t centre = 4 * static_cast<std::uint64_t>(std::llround(total.rounded / size / 4));
    centre += static_cast<std::uint64_t>(std::llround(excess_over(centre) / size));

    const auto x = expr_of<T>(converted_node(values, scalar_of<T>));
    const expr<T> middle = static_cast<T>(centre);
    const expr<std::make_unsigned_t<T>> distance = yoke::max(x, middle) - yoke::min(x, middle);
    const expr<std::uint64_t>& wide = distance;
    const std::size_t bytes = size_of(values->type);
    long double squares =
        wide_sum(bytes <= 2 ? graph_of(distance * distance) : graph_of(wide * wide)).rounded;
    if (bytes == 8) squares += wide_sum(graph_of(yoke::mul_hi(wide, wide))).rounded * 0x1p64L;
    return squares - excess_over(centre) * excess_over(centre) / size;
}

long double squared_deviations(const graph& values) {
    switch (values->type.scalar) {
    case scalar_type::f32:
        return floating_squared_deviations<float>(values);
    case scalar_type::f64:
        return floating_squared_deviations<double>(values);
    case scalar_type::u64:
        return integer_squared_deviations<std::uint64_t>(values);
    case scalar_type::i64:
        return integer_squared_deviations<std::int64_t>(values);
    case scalar_type::u32:
        return integer_squared_deviations<std::uint32_t>(values);
    default:
        return integer_squared_deviations<std::int32_t>(values);
    }
}

template <class T>
void write_means(const graph& values, void* result) {
    const auto size = static_cast<long double>(element_count(values));
    const bool in_one_pass = values->type.compound != nullptr && is_floating(component_type(values->type));
    std::array<T, most_components> components{};
    if (in_one_pass) reduce_vectors(reduction::sum, values, components.data());
    for (std::size_t i = 0; i < component_count(values->type); ++i) {
        const bool has_sum = in_one_pass && std::isfinite(components[i]);
        components[i] = static_cast<T>(
            (has_sum ? components[i] : wide_sum(component_or_number(values, i)).rounded) / size);
    }
    std::memcpy(result, components.data(), component_count(values->type) * sizeof(T));
}

} // namespace

double variance_of(const graph& values, std::size_t correction) {
    const std::size_t count = element_count(values);
    if (count <= correction)
        fail<argument_error>("variance with a correction of {0} needs more than {0} elements, but got {1}",
                             correction, count);
    return static_cast<double>(squared_deviations(values) / static_cast<long double>(count - correction));
}

void mean_of(const graph& values, void* result) {
    if (element_count(values) == 0) fail<argument_error>("mean of no elements has no value");
    if (component_type(values->type) == scalar_type::f32)
        write_means<float>(values, result);
    else
        write_means<double>(values, result);
}

} // namespace yoke::detail
