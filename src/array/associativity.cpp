// Looks for three operands on which an operator depends on the grouping, by computing it on the host.
#include "array/operation_text.hpp"
#include "array/scalar.hpp"
#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/numbers.hpp"
#include "yoke/array/functor.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::detail {
namespace {

using host_number = long double; ///< It holds every number of every type.
using host_element = std::array<host_number, 16>;

/// An integer wraps round, and a floating number is rounded.
template <class From>
host_number stored_as(scalar_type type, From value) {
    host_number result = 0;
    with_number_type(type, [&]<class T>(T /*zero*/) { result = static_cast<T>(value); });
    return result;
}

std::optional<std::uint64_t> integer_step(operation op, scalar_type type, host_number a, host_number b) {
    using enum operation;
    const std::uint64_t x = modulo_64_bits(a);
    const std::uint64_t y = modulo_64_bits(b);
    const auto places = static_cast<int>(y % (8 * size_of(type)));
    switch (op) {
    case convert:
        return x;
    case negate:
        return 0 - x;
    case complement:
        return ~x;
    case logical_not:
        return x ^ 1;
    case add:
        return x + y;
    case subtract:
        return x - y;
    case multiply:
        return x * y;
    case divide:
        return b == 0 ? 0 : modulo_64_bits(std::trunc(a / b));
    case remainder:
        return b == 0 ? x : modulo_64_bits(std::fmod(a, b));
    case bit_and:
        return x & y;
    case bit_or:
        return x | y;
    case bit_xor:
        return x ^ y;
    case shift_left:
        return x << places;
    case shift_right:
        return modulo_64_bits(std::floor(std::ldexp(a, -places)));
    default:
        return std::nullopt;
    }
}

std::optional<host_number> real_step(const expression_node& node, host_number a, host_number b) {
    using enum operation;
    if (is_comparison(node.op)) return is_true_of(node.op, a, b);
    switch (node.op) {
    case convert:
        return a;
    case negate:
        return -a;
    case add:
        return a + b;
    case subtract:
        return a - b;
    case multiply:
        return a * b;
    case divide:
        return b == 0 ? std::nullopt : std::optional(a / b);
    case call:
        if (node.function == "fabs") return std::fabs(a);
        if (node.function == "fmax") return std::fmax(a, b);
        if (node.function == "pow" && a > 0) return std::pow(a, b);
        return std::nullopt;
    default:
        return std::nullopt;
    }
}

/// What a device makes of a step on numbers, or nothing if that is not known here.
std::optional<host_number> number_step(const expression_node& node, host_number a, host_number b) {
    if (is_floating(node.type) || is_comparison(node.op)) {
        const std::optional<host_number> real = real_step(node, a, b);
        return real ? std::optional(stored_as(node.type, *real)) : std::nullopt;
    }
    const bool saturates = is_floating(node.operands.front()->type);
    if (saturates && std::fabs(a) >= 0x1p63L) return std::nullopt;
    const std::optional<std::uint64_t> bits = integer_step(node.op, node.type, std::trunc(a), b);
    if (!bits || (saturates && stored_as(node.type, *bits) != std::trunc(a))) return std::nullopt;
    return stored_as(node.type, *bits);
}

/// Whether the step gives one formula in some range of its operands, and another in the next.
bool goes_by_cases(const expression_node& node) {
    using enum operation;
    if (node.op == call) return node.function != "pow";
    if (is_floating(node.type)) return false;
    return is_comparison(node.op) || node.op == divide || node.op == remainder || node.op == shift_right ||
           (node.op == convert && is_floating(node.operands.front()->type));
}

/// An operator that goes on from cases of both operands is often associative only on the values that it is
/// meant for, as `a + b - (a + b >= p) * p` is below `p`. Trying it on others would prove nothing.
bool is_one_formula(const node_list& steps) {
    constexpr unsigned both = 3;
    std::vector<unsigned> reads(steps.nodes.size());
    std::vector<bool> has_cases(steps.nodes.size());
    for (std::size_t place = 0; place < steps.nodes.size(); ++place) {
        const expression_node& node = steps.nodes[place].node();
        if (node.op == operation::parameter) reads[place] = node.function == "op_a" ? 1 : 2;
        for (const std::size_t input : steps.nodes[place].inputs()) {
            reads[place] |= reads[input];
            if (has_cases[input]) has_cases[place] = true;
        }
        if (has_cases[place] && node.op != operation::convert && node.op != operation::compose) return false;
        if (reads[place] != both || !goes_by_cases(node)) continue;
        if (node.function == "fmax") return false;
        has_cases[place] = true;
    }
    return true;
}

class host_operator {
public:
    explicit host_operator(const node_list& steps) : steps_(steps), values_(steps.nodes.size()) {}

    /// Nothing if an operand is nothing, a step is not known here, or a number is not finite.
    std::optional<host_element> operator()(const std::optional<host_element>& a,
                                           const std::optional<host_element>& b) {
        if (!a || !b) return std::nullopt;
        for (std::size_t place = 0; place < values_.size(); ++place) {
            const listed_node& step = steps_.nodes[place];
            if (step.node().op == operation::parameter)
                values_[place] = step.node().function == "op_a" ? *a : *b;
            else if (!compute(step, values_[place]))
                return std::nullopt;
        }
        return values_[steps_.roots.front()];
    }

private:
    bool compute(const listed_node& step, host_element& result) const {
        const expression_node& node = step.node();
        const std::span components(result.data(), component_count(node.type));
        if (node.op == operation::scalar) {
            with_number_type(component_type(node.type), [&]<class T>(T /*zero*/) {
                for (std::size_t i = 0; i < components.size(); ++i)
                    components[i] = load_as<T>(&node.scalar[i * sizeof(T)]);
            });
        } else if (node.op == operation::compose) {
            for (std::size_t i = 0; i < components.size(); ++i) components[i] = values_[step.operands[i]][0];
        } else if (node.op == operation::member) {
            const auto& members = node.operands.front()->type.compound->members;
            const auto chosen = std::ranges::find(members, node.function, &compound_type::member::selector);
            components[0] = values_[step.operands[0]][chosen - members.begin()];
        } else {
            if (step.operand_count == 0 || node.type.compound != nullptr) return false;
            const std::optional<host_number> value =
                number_step(node, values_[step.operands[0]][0],
                            step.operand_count > 1 ? values_[step.operands[1]][0] : 0);
            if (!value) return false;
            components[0] = *value;
        }
        return std::ranges::all_of(components,
                                   [](host_number component) { return std::isfinite(component); });
    }

    const node_list& steps_;
    std::vector<host_element> values_;
};

/// By more than rounding can explain.
bool differ_plainly(data_type type, const host_element& a, const host_element& b) {
    host_number scale = 1;
    host_number gap = 0;
    for (std::size_t i = 0; i < component_count(type); ++i) {
        scale = std::max({scale, std::fabs(a[i]), std::fabs(b[i])});
        gap = std::max(gap, std::fabs(a[i] - b[i]));
    }
    return gap > (is_floating(component_type(type)) ? scale / 1000 : 0);
}

std::string host_text(data_type type, const host_element& value) {
    const int digits = is_floating(component_type(type)) ? 6 : 20;
    std::string text;
    for (std::size_t i = 0; i < component_count(type); ++i)
        text += fmt::format("{}{:.{}g}", i == 0 ? "" : ", ", value[i], digits);
    return type.compound != nullptr ? "{" + text + "}" : text;
}

using trial_operands = std::array<int, 3>;

void try_both_groupings(host_operator& op, data_type type, const trial_operands& first_components) {
    std::array<host_element, 3> operands{};
    for (std::size_t which = 0; which < operands.size(); ++which)
        for (std::size_t i = 0; i < component_count(type); ++i)
            operands[which][i] = static_cast<host_number>(first_components[which] + i);
    const auto& [a, b, c] = operands;
    const std::optional<host_element> left = op(op(a, b), c);
    const std::optional<host_element> right = op(a, op(b, c));
    if (!left || !right || !differ_plainly(type, *left, *right)) return;
    fail<argument_error>(
        "the operator is not associative, so the result would depend on how the devices share the elements: "
        "op(op({0}, {1}), {2}) is {3}, but op({0}, op({1}, {2})) is {4}; combine with an associative one and "
        "do "
        "the rest before or after, as in start - sum(x), start / product(x) or sum(x * x)",
        host_text(type, a), host_text(type, b), host_text(type, c), host_text(type, *left),
        host_text(type, *right));
}

/// Of a small graph's steps and scalars.
std::uint64_t fingerprint(const expression_node& step, std::uint64_t hash) {
    const auto type =
        reinterpret_cast<std::uintptr_t>(step.type.compound) + static_cast<unsigned>(step.type.scalar);
    hash = stable_hash(step.scalar,
                       stable_hash(step.function, hash * 31 + type * 64 + static_cast<unsigned>(step.op)));
    for (const graph& operand : step.operands) hash = fingerprint(*operand, hash);
    return hash;
}

void try_operator(const graph& body, operand_values values) {
    const node_list steps(std::span(&body, 1));
    // The members of a struct may be tied to each other in ways that trial operands would break.
    const auto has_struct = [](const listed_node& step) {
        return step.node().type.compound != nullptr && step.node().type.compound->is_struct();
    };
    if (std::ranges::any_of(steps.nodes, has_struct)) return;
    host_operator op(steps);
    if (values == operand_values::truths) {
        for (int bits = 0; bits < 8; ++bits)
            try_both_groupings(op, body->type, {bits >> 2, bits >> 1 & 1, bits & 1});
    } else if (is_one_formula(steps)) {
        for (const trial_operands& each : {trial_operands{2, 3, 2}, {100, 7, 3}, {5, 5, 1}, {2, 3, 1}})
            try_both_groupings(op, body->type, each);
    }
}

} // namespace

/// The trials would take as long as the rest of a small call, so a thread remembers what has passed them.
void require_associative(const graph& body, operand_values values) {
    constexpr std::size_t most_steps = 64;
    if (body->tree_steps > most_steps) return try_operator(body, values);
    thread_local std::array<std::uint64_t, 13> passed{};
    const std::uint64_t print = fingerprint(*body, static_cast<std::uint64_t>(values));
    std::uint64_t& place = passed[print % passed.size()];
    if (place != print) try_operator(body, values);
    place = print;
}

} // namespace yoke::detail
