#include "algorithm/reduce/partials.hpp"
#include "array/operation_text.hpp"
#include "array/spread_source.hpp"
#include "base/fail.hpp"
#include "base/with_number_type.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

namespace yoke::detail {
namespace {

const char* reduction_name(reduction kind) {
    constexpr std::array names{"sum", "product", "min", "max", "argmin", "argmax"};
    return names.at(static_cast<std::size_t>(kind));
}

/// `Wide` is `double` for floats, so that many groups add no error of their own.
template <class Wide, class T>
Wide accumulate_partials(reduction kind, const std::vector<partial_result>& partials) {
    Wide total = kind == reduction::sum ? 0 : 1;
    for (const partial_result& partial : partials) {
        const auto next = static_cast<Wide>(value_of<T>(partial));
        total = kind == reduction::sum ? total + next : total * next;
    }
    return total;
}

/// The rule of fold.cl: a number beats NaN, and a tie goes to the first position.
template <class T>
const partial_result& best_partial(reduction kind, const std::vector<partial_result>& partials) {
    const auto improves = [is_minimum = kind == reduction::min || kind == reduction::argmin](T next, T old) {
        return (is_minimum ? next < old : next > old) || (std::isnan(old) && !std::isnan(next));
    };
    const partial_result* best = &partials.front();
    for (const partial_result& next : partials) {
        const T a = value_of<T>(*best);
        const T b = value_of<T>(next);
        if (improves(b, a) || (!improves(a, b) && next.position < best->position)) best = &next;
    }
    return *best;
}

template <class T>
void finish_reduction(reduction kind, const std::vector<partial_result>& partials, void* result) {
    const auto give = [&](auto value) { std::memcpy(result, &value, sizeof value); };
    if (kind == reduction::min || kind == reduction::max) {
        give(value_of<T>(best_partial<T>(kind, partials)));
    } else if (kind == reduction::argmin || kind == reduction::argmax) {
        give(best_partial<T>(kind, partials).position);
    } else if constexpr (std::is_floating_point_v<T>) {
        give(static_cast<T>(accumulate_partials<double, T>(kind, partials)));
    } else {
        give(accumulate_partials<std::uint64_t, std::uint64_t>(kind, partials));
    }
}

/// One for each work-group, or if `values` is spread over processes, for each of those.
std::vector<partial_result> partials_of(reduction kind, graph values) {
    if (values->spread == nullptr) return reduce_on_devices(kind, fused_expression({std::move(values)}));
    return answers_by_piece(reduction_name(kind), values, [&](graph piece, std::size_t first) {
        const auto partials = reduce_on_devices(kind, fused_expression({std::move(piece)}));
        partial_result whole;
        with_number_type(values->type, [&]<class T>(T /*zero*/) {
            if (kind == reduction::sum || kind == reduction::product)
                finish_reduction<T>(kind, partials, &whole.value);
            else
                whole = best_partial<T>(kind, partials);
        });
        whole.position += first;
        return whole;
    });
}

void require_elements(const graph& values, const char* name) {
    if (element_count(values) == 0) fail<argument_error>("{} of no elements has no value", name);
}

/// The sum of `values`, in which no group's own sum may wrap round.
long double wide_sum_here(graph values) {
    const scalar_type type = values->type;
    const auto partials = reduce_on_devices(reduction::sum, fused_expression({std::move(values)}));
    if (type == scalar_type::f32) return accumulate_partials<long double, float>(reduction::sum, partials);
    if (type == scalar_type::f64) return accumulate_partials<long double, double>(reduction::sum, partials);
    return accumulate_partials<long double, std::int64_t>(reduction::sum, partials);
}

long double wide_sum(graph values) {
    if (values->spread == nullptr) return wide_sum_here(std::move(values));
    const auto sums = answers_by_piece(
        "mean", values, [](graph piece, std::size_t /*first*/) { return wide_sum_here(std::move(piece)); });
    return std::accumulate(sums.begin(), sums.end(), 0.0L);
}

/// Counting from the first element keeps the digits of values that lie close together far from 0.
template <class T>
long double squared_deviations(graph values) {
    const T origin = yoke::sum(expr_of<T>(sliced(values, 0, 1)));
    const expr<T> shifted = expr_of<T>(std::move(values)) - origin;
    const expr<T> deviations = shifted - yoke::mean(shifted);
    return wide_sum(graph_of(deviations * deviations));
}

} // namespace

void reduce(reduction kind, graph values, void* result) {
    if (kind != reduction::sum && kind != reduction::product) require_elements(values, reduction_name(kind));
    const scalar_type type = values->type;
    const auto partials = partials_of(kind, std::move(values));
    with_number_type(type, [&]<class T>(T /*zero*/) { finish_reduction<T>(kind, partials, result); });
}

double variance_of(graph values, std::size_t correction) {
    const std::size_t count = element_count(values);
    if (count <= correction)
        fail<argument_error>("variance with a correction of {0} needs more than {0} elements, but got {1}",
                             correction, count);
    const long double squares = values->type == scalar_type::f32
                                    ? squared_deviations<float>(std::move(values))
                                    : squared_deviations<double>(std::move(values));
    return static_cast<double>(squares / static_cast<long double>(count - correction));
}

double mean_of(graph values) {
    require_elements(values, "mean");
    const auto count = static_cast<long double>(element_count(values));
    const scalar_type type = values->type;
    if (is_floating(type) || size_of(type) < 8)
        return static_cast<double>(wide_sum(std::move(values)) / count);

    const auto half = [&](operation op, std::uint64_t by) {
        return wide_sum(operation_node(op, type, values, scalar_node(type, &by)));
    };
    return static_cast<double>(
        (half(operation::shift_right, 32) * 0x1p32L + half(operation::bit_and, 0xffff'ffff)) / count);
}

} // namespace yoke::detail
