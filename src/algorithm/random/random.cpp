#include "yoke/algorithm/random.hpp"

#include "algorithm/random/random.cl.hpp"
#include "array/scalar.hpp"
#include "base/fail.hpp"
#include "yoke/algorithm/search.hpp"

#include <cmath>
#include <limits>

namespace yoke {
namespace {

using detail::expr_of;
using detail::fail;
using detail::graph;

/// A fused multiply-add rounds alike on every device, which a product and a sum need not.
template <class T>
graph scaled_to(graph unit_values, double low, double high) {
    const auto from = static_cast<T>(low);
    const auto to = static_cast<T>(high);
    if (from == 0 && to == 1) return unit_values;
    return detail::graph_of(
        yoke::min(yoke::fma(expr_of<T>(std::move(unit_values)), to - from, from), std::nextafter(to, from)));
}

template <class T>
graph shifted_to(graph standard_values, double mean, double deviation) {
    return detail::graph_of(expr_of<T>(std::move(standard_values)) * deviation + mean);
}

/// The number of 64-bit values that make up that `chance`, which is below 1.
std::uint64_t threshold_for(double chance) {
    return static_cast<std::uint64_t>(std::ldexp(chance, 64));
}

[[noreturn]] void refuse_range(long double low, long double high) {
    fail<argument_error>("uniform: the range from {} to {} is empty, or its width is not finite",
                         detail::value_text(low), detail::value_text(high));
}

} // namespace

graph random_stream::next(const char* function, scalar_type type, std::size_t size) {
    auto callee = std::make_shared<detail::device_function>(detail::device_function{
        function, fmt::format("#ifndef HAS_random\n#define HAS_random\n{}#endif\n", embedded::random_cl)});
    std::array operands{detail::graph_as<std::uint64_t>(seed_), detail::graph_as<std::uint64_t>(draw_),
                        detail::index_node(nullptr, size)};
    ++draw_;
    return detail::call_node(std::move(callee), type, operands);
}

graph random_stream::uniform_reals(scalar_type type, std::size_t size, double low, double high) {
    const bool is_float = type == scalar_type::f32;
    const double widest = is_float ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
    const bool is_sound = low < high && high - low <= widest;
    if (!is_sound) refuse_range(low, high);
    return is_float ? scaled_to<float>(next("yoke_uniform_float", type, size), low, high)
                    : scaled_to<double>(next("yoke_uniform_double", type, size), low, high);
}

graph random_stream::uniform_integers(scalar_type type, std::size_t size, long double low, long double high) {
    const long double first = std::ceil(low);
    const long double last = std::floor(high);
    if (!(first <= last)) refuse_range(low, high);
    detail::require_held("the lower end of uniform", first, type);
    detail::require_held("the upper end of uniform", last, type);
    const std::uint64_t choices = static_cast<std::uint64_t>(last - first) + 1; // 0 stands for 2^64.
    const std::uint64_t start = detail::modulo_64_bits(first);
    return detail::graph_of(choices == 0 ? bits(size) : yoke::mul_hi(bits(size), choices) + start);
}

graph random_stream::normal_reals(scalar_type type, std::size_t size, double mean, double deviation) {
    if (!std::isfinite(mean) || !std::isfinite(deviation) || deviation < 0)
        fail<argument_error>("normal: the mean is {} and the deviation {}, but both must be finite and the "
                             "deviation at least 0",
                             mean, deviation);
    return type == scalar_type::f32
               ? shifted_to<float>(next("yoke_normal_float", type, size), mean, deviation)
               : shifted_to<double>(next("yoke_normal_double", type, size), mean, deviation);
}

expr<bool> random_stream::bernoulli(std::size_t size, double chance) {
    if (std::isnan(chance) || chance < 0 || chance > 1)
        fail<argument_error>("bernoulli: the chance is {}, but must be from 0 to 1", chance);
    return bits(size) < threshold_for(chance < 1 ? chance : 0) || chance == 1;
}

expr<std::int32_t> random_stream::discrete(const team& home, std::size_t size,
                                           const std::vector<double>& weights) {
    double total = 0;
    for (std::size_t k = 0; k < weights.size(); ++k) {
        if (!(weights[k] >= 0))
            fail<argument_error>("discrete: weight {} is {}, but must be at least 0", k, weights[k]);
        total += weights[k];
    }
    if (total == 0 || !std::isfinite(total) || weights.size() > INT32_MAX)
        fail<argument_error>(
            "discrete: the {} weights add up to {}, but there must be fewer than 2^31, with a "
            "finite sum above 0",
            weights.size(), total);
    std::vector<std::uint64_t> ends; // Of every number's range of the 64-bit values, but the last one's.
    double so_far = 0;
    for (const double weight : weights) {
        so_far += weight;
        if (so_far / total < 1) ends.push_back(threshold_for(so_far / total));
    }
    return yoke::upper_bound(array<std::uint64_t>(home, ends), bits(size));
}

source with_random(const source& code) {
    return source::from_string(std::string(embedded::random_cl) + code.expanded_text(), code.name())
        .options(code.compiler_options());
}

} // namespace yoke
