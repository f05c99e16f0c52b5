// From operands to the types and shapes that an elementwise function works in.
#include "dynamic/elementwise.hpp"

#include "array/scalar.hpp"
#include "base/fail.hpp"
#include "yoke/array/untyped_views.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::dynamic {
using namespace detail;
namespace {

std::optional<dtype> working_type(typing rule, dtype common) {
    using enum typing;
    const bool is_real_only = rule == ordered || rule == counted_real || rule == floating_real;
    if ((is_real_only && is_complex(common)) || ((rule == bits || rule == shifted) && is_inexact(common)) ||
        (rule == numbers && common == dtype::bool_))
        return std::nullopt;
    if (rule == truths) return dtype::bool_;
    if (rule == counted || rule == counted_real || rule == shifted)
        return common == dtype::bool_ ? dtype::int8 : common;
    if (rule == quotient) return is_inexact(common) ? common : dtype::float64;
    return rule == floating || rule == floating_real ? promoted(common, dtype::float32) : common;
}

/// An operand that will be repeated must not be computed each time.
reading reading_among(const operand& one, std::span<const operand> all, reading otherwise) {
    if (one.array == nullptr) return otherwise;
    const auto repeats_it = [&](const operand& other) {
        if (other.array == nullptr || other.array == one.array) return false;
        if (other.array->size() > one.array->size()) return true;
        return other.array->axes() + one.array->axes() > 2 &&
               broadcast_shape(one.array->shape(), other.array->shape()).elements() > one.array->size();
    };
    return std::ranges::any_of(all, repeats_it) ? reading::mapped : otherwise;
}

/// Null if all are numbers.
const team* common_home(std::span<const operand> operands) {
    const team* home = nullptr;
    for (const operand& each : operands) {
        if (each.array == nullptr) continue;
        if (home == nullptr)
            home = &each.array->home();
        else
            require_one_team(*home, each.array->home());
    }
    return home;
}

/// NumPy compares integers exactly, whatever their types and however large a Python integer is. Narrow ones
/// lose nothing in a `float64`, so they are compared with a floating number without one.
bool is_compared_exactly(const elementwise_function& function, std::span<const operand> operands) {
    if (function.gives != giving::truth || function.arity != 2 || function.takes == typing::truths)
        return false;
    const auto is_exact = [&](const operand& each, const operand& other) {
        if (each.array != nullptr) return is_integer(each.array->type());
        return other.array != nullptr &&
               (each.number.type == dtype::int64 ||
                (each.number.type == dtype::float64 && size_of(other.array->type()) < 8));
    };
    return is_exact(operands[0], operands[1]) && is_exact(operands[1], operands[0]);
}

graph exact_values(const operand& one, reading how) {
    if (one.array != nullptr) return one.array->values(how);
    const long double value = one.number.real;
    if (one.number.type == dtype::float64) return number_node(value, scalar_type::f64);
    if (value < -0x1p63L || value >= 0x1p64L) return number_node(value * HUGE_VALL, scalar_type::f64);
    return number_node(value, value < 0x1p63L ? scalar_type::i64 : scalar_type::u64);
}

struct typed_graph {
    dtype type;
    graph values;
};

typed_graph result_of(const elementwise_function& function, std::span<const operand> operands, reading how) {
    const dtype common = common_type(operands);
    const std::optional<dtype> type = working_type(function.takes, common);
    if (!type) fail<type_error>("{} does not take {} elements; use astype", function.name, name_of(common));
    const bool is_exact = is_compared_exactly(function, operands);
    const auto read = [&](std::size_t k) -> graph {
        if (k >= operands.size()) return nullptr;
        const reading own = reading_among(operands[k], operands, k == 1 ? how : reading::fused);
        return is_exact ? exact_values(operands[k], own) : operands[k].values_as(*type, own);
    };
    return {function.gives == giving::truth  ? dtype::bool_
            : function.gives == giving::real ? real_type(*type)
                                             : *type,
            function.make({function.name, *type, read(0), read(1)})};
}

} // namespace

const elementwise_function& function_named(std::string_view name) {
    const std::span all = elementwise_functions();
    const auto found = std::ranges::find(all, name, &elementwise_function::name);
    if (found == all.end()) fail<argument_error>("there is no elementwise function '{}'", name);
    return *found;
}

graph called(std::string_view name, dtype type, graph a, graph b) {
    const elementwise_function& function = function_named(name);
    if (working_type(function.takes, type) != type)
        fail<type_error>("{} does not take {} elements; use astype", name, name_of(type));
    return function.make({function.name, type, std::move(a), std::move(b)});
}

ndarray applied(const elementwise_function& function, std::span<const operand> operands) {
    const team* const home = common_home(operands);
    auto [type, values] = result_of(function, operands, reading::fused);
    if (home == nullptr) return ndarray(team::current(), type, broadcast(values, {})).as_result();
    return ndarray(*home, type, std::move(values)).as_result();
}

void apply_in_place(const elementwise_function& function, const ndarray& target, const operand& other) {
    const std::array operands{operand{&target}, other};
    const auto updated = [&] {
        auto [type, values] = result_of(function, operands, reading::at_once);
        if (kind_of(type) > kind_of(target.type()))
            fail<type_error>("{} gives {} here, which an array of {} cannot take in place; write x = x op y",
                             function.name, name_of(type), name_of(target.type()));
        if (other.array != nullptr && other.array->axes() > target.axes())
            fail<argument_error>("an array of the shape {} cannot take a result of the shape {} in place",
                                 target.shape().text(), shape_of(values).text());
        return converted(std::move(values), type, target.type());
    };
    target.assign(std::cref(updated), other.array);
}

ndarray chosen(const operand& conditions, const operand& a, const operand& b) {
    const std::array all{conditions, a, b};
    const team* const home = common_home(all);
    const dtype type = common_type(std::span(all).subspan(1));
    const auto read = [&](std::size_t k, dtype as) {
        return all[k].values_as(as, reading_among(all[k], all, reading::fused));
    };
    graph values = operation_node(operation::choose, device_type(type), read(0, dtype::bool_), read(1, type),
                                  read(2, type));
    if (home == nullptr) return {team::current(), type, broadcast(std::move(values), {})};
    return {*home, type, std::move(values)};
}

} // namespace yoke::dynamic
