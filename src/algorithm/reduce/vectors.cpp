#include "algorithm/reduce/vectors.hpp"

#include "array/operation_text.hpp"
#include "array/scalar.hpp"
#include "array/spread_source.hpp"
#include "yoke/algorithm/fold.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

/// The vector of `make(0)`, `make(1)` and so on, each converted to `type`.
template <class Make>
graph vector_of_components(scalar_type type, std::size_t count, const Make& make) {
    std::vector<graph> components(count);
    for (std::size_t i = 0; i < count; ++i) components[i] = converted_node(make(i), type);
    return compose_node(vector_type(type, count), components);
}

/// For expressions and for the host's numbers alike.
template <class Components>
void combine_components(reduction kind, std::size_t count, Components& total, const Components& next) {
    if (kind == reduction::complex_product) {
        const auto real_part = total[0] * next[0] - total[1] * next[1];
        total[1] = total[0] * next[1] + total[1] * next[0];
        total[0] = real_part;
        return;
    }
    for (std::size_t i = 0; i < count; ++i)
        total[i] = kind == reduction::sum ? total[i] + next[i] : total[i] * next[i];
}

template <class T>
graph components_operator(reduction kind, std::size_t count) {
    const auto operand = [&](const char* name) {
        const graph whole = parameter_node(vector_type(scalar_of<T>, count), name);
        std::array<expr<T>, most_components> components;
        for (std::size_t i = 0; i < count; ++i) components[i] = expr_of<T>(component_node(whole, i));
        return components;
    };
    auto total = operand("op_a");
    combine_components(kind, count, total, operand("op_b"));
    return vector_of_components(scalar_of<T>, count, [&](std::size_t i) { return graph_of(total[i]); });
}

/// Devices work in components of `T`. The host joins the totals of ranks in components of `Wide`.
template <class T, class Wide>
void reduce_in_components_of(reduction kind, const graph& values, void* result) {
    using components = std::array<T, most_components>;
    const std::size_t count = component_count(values->type);
    components identity{};
    std::fill_n(identity.begin(), kind == reduction::product ? count : 1, T(kind == reduction::sum ? 0 : 1));

    const auto total_here = [&](const graph& piece, std::size_t /*first*/) {
        components total = identity;
        fold_in_order(vector_of_components(scalar_of<T>, count,
                                           [&](std::size_t i) { return component_node(piece, i); }),
                      components_operator<T>(kind, count), &identity, &total);
        return total;
    };
    const std::vector<components> totals =
        values->spread != nullptr
            ? answers_by_piece(kind == reduction::sum ? "sum" : "product", values, total_here)
            : std::vector<components>{total_here(values, 0)};

    const auto widened = [](const components& narrow) {
        std::array<Wide, most_components> wide{};
        std::ranges::copy(narrow, wide.begin());
        return wide;
    };
    auto whole = widened(totals.empty() ? identity : totals.front());
    for (std::size_t rank = 1; rank < totals.size(); ++rank)
        combine_components(kind, count, whole, widened(totals[rank]));
    components rounded{};
    std::ranges::transform(whole, rounded.begin(), [](Wide component) { return static_cast<T>(component); });
    std::memcpy(result, rounded.data(), count * sizeof(T));
}

} // namespace

graph by_component(operation op, const graph& a, const graph& b) {
    const scalar_type type = component_type(a->type);
    const scalar_type promoted = size_of(type) < 4 ? scalar_type::i32 : type;
    return vector_of_components(type, component_count(a->type), [&](std::size_t i) {
        return operation_node(op, promoted, converted_node(component_node(a, i), promoted),
                              converted_node(component_node(b, i), promoted));
    });
}

void reduce_vectors(reduction kind, const graph& values, void* result) {
    if (component_type(values->type) == scalar_type::f32)
        reduce_in_components_of<float, long double>(kind, values, result);
    else if (component_type(values->type) == scalar_type::f64)
        reduce_in_components_of<double, long double>(kind, values, result);
    else
        reduce_in_components_of<std::uint64_t, std::uint64_t>(kind, values, result);
}

} // namespace yoke::detail
