// The table of elementwise functions, and the steps of each.
#include "array/scalar.hpp"
#include "base/fail.hpp"
#include "dynamic/complex_functions.cl.hpp"
#include "dynamic/elementwise.hpp"
#include "dynamic/real_functions.cl.hpp"
#include "yoke/array/bit_cast.hpp"

#include <map>

namespace yoke::dynamic {
using namespace detail;
namespace {

using enum operation;

/// A function of real_functions.cl or complex_functions.cl, for one type.
std::shared_ptr<const device_function> own_function(const char* name, dtype type) {
    static std::mutex mutex;
    static auto& known = *new std::map<std::pair<std::string, dtype>, std::shared_ptr<device_function>>;
    const std::lock_guard lock(mutex);
    std::shared_ptr<device_function>& function = known[{name, type}];
    if (function) return function;
    const std::string text = fmt::format(
        "#ifndef HAS_functions_{0}\n#define HAS_functions_{0}\n#define NAMED(name) yoke_##name##_{0}\n"
        "#define real_t {1}\n#define pair_t {1}2\n#define REAL_KIND '{2}'\n#define REAL_BYTES {3}\n{4}"
        "#undef NAMED\n#undef real_t\n#undef pair_t\n#undef REAL_KIND\n#undef REAL_BYTES\n#endif\n",
        name_of(type), name_of(device_type(real_type(type))), name_of(real_type(type))[0],
        size_of(real_type(type)),
        is_complex(type) ? embedded::complex_functions_cl : embedded::real_functions_cl);
    function = std::make_shared<device_function>(
        device_function{fmt::format("yoke_{}_{}", name, name_of(type)), text});
    return function;
}

graph by_own_function(typed_operands x) {
    std::array operands{std::move(x.a), std::move(x.b)};
    return call_node(own_function(x.name, x.type), device_type(x.type), operands);
}

graph built_in(const char* name, graph a, graph b = nullptr) {
    const data_type type = a->type;
    return function_node(call, name, type, std::move(a), std::move(b));
}

/// OpenCL C and the Array API have the same name for it.
graph by_name(typed_operands x) {
    return is_complex(x.type) ? by_own_function(std::move(x))
                              : built_in(x.name, std::move(x.a), std::move(x.b));
}

/// Like C, the steps compute in 32 bits at least.
graph step(operation op, graph a, graph b = nullptr) {
    const scalar_type type = a->type;
    if (yoke::size_of(type) >= 4) return operation_node(op, type, std::move(a), std::move(b));
    constexpr scalar_type wide = scalar_type::i32;
    if (b) b = converted_node(std::move(b), wide);
    return converted_node(operation_node(op, wide, converted_node(std::move(a), wide), std::move(b)), type);
}

graph logic(operation op, graph a, graph b = nullptr) {
    return operation_node(op, scalar_of<bool>, std::move(a), std::move(b));
}

graph either(graph condition, graph a, graph b) {
    const data_type type = a->type;
    return operation_node(choose, type, std::move(condition), std::move(a), std::move(b));
}

/// A compiler may join a product and a sum, and round only once; `sqrt(x * x - y * y)` can then be NaN where
/// x is y. Here it can join the product only with a -0, which changes nothing, and which it cannot see as it
/// is an argument. That costs nothing where products and sums are one instruction.
graph with_product_rounded(graph term) {
    static const auto& zeros =
        *new std::array{number_node(-0.0L, scalar_type::f32), number_node(-0.0L, scalar_type::f64)};
    const expression_node* inner = term.get();
    while (inner->op == negate) inner = inner->operands.front().get();
    if (inner->op != multiply) return term;
    const graph& zero = zeros[term->type == scalar_type::f32 ? 0 : 1];
    return step(add, std::move(term), zero);
}

template <operation Op>
graph arithmetic(typed_operands x) {
    if (is_complex(x.type)) return by_own_function(std::move(x));
    if ((Op == add || Op == subtract) && is_inexact(x.type))
        return step(Op, with_product_rounded(std::move(x.a)), with_product_rounded(std::move(x.b)));
    if (x.type != dtype::bool_) return step(Op, std::move(x.a), std::move(x.b));
    return logic(Op == add          ? bit_or
                 : Op == multiply   ? bit_and
                 : Op == complement ? logical_not
                                    : Op,
                 std::move(x.a), std::move(x.b));
}

template <operation Op>
graph comparison(typed_operands x) {
    if (!is_complex(x.type)) return comparison_node(Op, std::move(x.a), std::move(x.b));
    const auto of_part = [&](std::size_t k) {
        return logic(Op, component_node(x.a, k), component_node(x.b, k));
    };
    return logic(Op == equal ? bit_and : bit_or, of_part(0), of_part(1));
}

/// A NaN wins.
template <operation Op>
graph extreme(typed_operands x) {
    if (!is_inexact(x.type)) return built_in(Op == greater ? "max" : "min", std::move(x.a), std::move(x.b));
    return either(logic(bit_or, logic(Op, x.a, x.b), logic(not_equal, x.a, x.a)), x.a, x.b);
}

/// A count beyond the width, or a negative one, shifts all bits out.
template <operation Op>
graph shift(typed_operands x) {
    const graph width = number_node(static_cast<long double>(8 * size_of(x.type)), scalar_type::u64);
    const graph last = scalar_as(static_cast<long double>(8 * size_of(x.type) - 1), x.type);
    const bool keeps_sign = Op == shift_right && kind_of(x.type) == dtype_kind::signed_integer;
    graph emptied = keeps_sign ? step(Op, x.a, last) : scalar_as(0, x.type);
    return either(logic(less, converted_node(x.b, scalar_type::u64), width), step(Op, std::move(x.a), x.b),
                  std::move(emptied));
}

graph classified(typed_operands x) {
    const bool wants_all = std::string_view(x.name) == "isfinite";
    if (!is_inexact(x.type)) {
        graph answer = scalar_as(wants_all ? 1 : 0, dtype::bool_);
        return x.a->extent.size ? in_shape(constant_node(answer, *x.a->extent.size), x.a->extent.shape)
                                : answer;
    }
    const auto of = [&](graph part) { return function_node(test, x.name, scalar_of<bool>, std::move(part)); };
    if (!is_complex(x.type)) return of(std::move(x.a));
    return logic(wants_all ? bit_and : bit_or, of(component_node(x.a, 0)), of(component_node(x.a, 1)));
}

graph sign_bit(typed_operands x) {
    const scalar_type bits = x.type == dtype::float32 ? scalar_type::i32 : scalar_type::i64;
    return logic(less, bit_cast_node(std::move(x.a), bits), number_node(0, bits));
}

graph to_integer(typed_operands x) {
    if (!is_inexact(x.type)) return std::move(x.a);
    if (std::string_view(x.name) == "round") x.name = "rint";
    return by_name(std::move(x));
}

graph magnitude(typed_operands x) {
    if (is_complex(x.type)) return built_in("hypot", component_node(x.a, 0), component_node(x.a, 1));
    if (is_inexact(x.type)) return built_in("fabs", std::move(x.a));
    if (kind_of(x.type) != dtype_kind::signed_integer) return std::move(x.a);
    return built_in("max", x.a, step(negate, x.a));
}

graph sign_of(typed_operands x) {
    if (is_complex(x.type)) return by_own_function(std::move(x));
    const auto is = [&](operation op) {
        return converted(comparison_node(op, x.a, scalar_as(0, x.type)), dtype::bool_, x.type);
    };
    graph sign = step(subtract, is(greater), is(less));
    return is_inexact(x.type) ? either(logic(equal, x.a, x.a), std::move(sign), x.a) : sign;
}

graph square_of(typed_operands x) {
    x.name = "multiply";
    x.b = x.a;
    return arithmetic<multiply>(std::move(x));
}

graph reciprocal_of(typed_operands x) {
    return arithmetic<divide>({"divide", x.type, scalar_as(1, x.type), std::move(x.a)});
}

graph power(typed_operands x) {
    const std::optional<long double> exponent = is_complex(x.type) ? std::nullopt : lone_number(*x.b);
    if (exponent == 1) return std::move(x.a);
    if (exponent == 2) return square_of(std::move(x));
    if (exponent == 3) return step(multiply, square_of(x), x.a);
    if (exponent == 0.5L) return built_in("sqrt", std::move(x.a));
    if (is_inexact(x.type)) return exponent == -1 ? reciprocal_of(std::move(x)) : by_name(std::move(x));
    if (exponent.value_or(0) < 0)
        fail<argument_error>("integers cannot be raised to the negative power {}; make one operand floating",
                             value_text(exponent.value_or(0)));
    return by_own_function(std::move(x));
}

graph unchanged(typed_operands x) {
    return std::move(x.a);
}

graph conjugate(typed_operands x) {
    return is_complex(x.type) ? by_own_function(std::move(x)) : std::move(x.a);
}

} // namespace

std::span<const elementwise_function> elementwise_functions() {
    using enum typing;
    constexpr giving same = giving::same;
    constexpr giving answer = giving::truth;
    static constexpr auto all = std::to_array<elementwise_function>({
        {"abs", 1, any, giving::real, magnitude, "The absolute value"},
        {"acos", 1, floating, same, by_name, "The inverse cosine"},
        {"acosh", 1, floating, same, by_name, "The inverse hyperbolic cosine"},
        {"add", 2, any, same, arithmetic<add>, "`x1 + x2`"},
        {"asin", 1, floating, same, by_name, "The inverse sine"},
        {"asinh", 1, floating, same, by_name, "The inverse hyperbolic sine"},
        {"atan", 1, floating, same, by_name, "The inverse tangent"},
        {"atan2", 2, floating_real, same, by_name, "The angle of the point (x2, x1)"},
        {"atanh", 1, floating, same, by_name, "The inverse hyperbolic tangent"},
        {"bitwise_and", 2, bits, same, arithmetic<bit_and>, "`x1 & x2`"},
        {"bitwise_invert", 1, bits, same, arithmetic<complement>, "`~x`"},
        {"bitwise_left_shift", 2, shifted, same, shift<shift_left>, "`x1 << x2`"},
        {"bitwise_or", 2, bits, same, arithmetic<bit_or>, "`x1 | x2`"},
        {"bitwise_right_shift", 2, shifted, same, shift<shift_right>, "`x1 >> x2`"},
        {"bitwise_xor", 2, bits, same, arithmetic<bit_xor>, "`x1 ^ x2`"},
        {"ceil", 1, ordered, same, to_integer, "The least integer that is not smaller"},
        {"conj", 1, counted, same, conjugate, "The complex conjugate"},
        {"copysign", 2, floating_real, same, by_name, "The magnitude of x1 with the sign of x2"},
        {"cos", 1, floating, same, by_name, "The cosine"},
        {"cosh", 1, floating, same, by_name, "The hyperbolic cosine"},
        {"divide", 2, quotient, same, arithmetic<divide>, "`x1 / x2`"},
        {"equal", 2, any, answer, comparison<equal>, "`x1 == x2`"},
        {"exp", 1, floating, same, by_name, "e to the power x"},
        {"expm1", 1, floating, same, by_name, "`exp(x) - 1`, accurate near 0,"},
        {"floor", 1, ordered, same, to_integer, "The greatest integer that is not larger"},
        {"floor_divide", 2, counted_real, same, by_own_function, "`x1 // x2`, which rounds down,"},
        {"greater", 2, ordered, answer, comparison<greater>, "`x1 > x2`"},
        {"greater_equal", 2, ordered, answer, comparison<greater_equal>, "`x1 >= x2`"},
        {"hypot", 2, floating_real, same, by_name, "The length of the vector (x1, x2)"},
        {"isfinite", 1, any, answer, classified, "Whether x is neither infinite nor NaN"},
        {"isinf", 1, any, answer, classified, "Whether x is infinite"},
        {"isnan", 1, any, answer, classified, "Whether x is NaN"},
        {"less", 2, ordered, answer, comparison<less>, "`x1 < x2`"},
        {"less_equal", 2, ordered, answer, comparison<less_equal>, "`x1 <= x2`"},
        {"log", 1, floating, same, by_name, "The natural logarithm"},
        {"log10", 1, floating, same, by_name, "The logarithm to base 10"},
        {"log1p", 1, floating, same, by_name, "`log(1 + x)`, accurate near 0,"},
        {"log2", 1, floating, same, by_name, "The logarithm to base 2"},
        {"logaddexp", 2, floating_real, same, by_own_function, "`log(exp(x1) + exp(x2))`, without overflow,"},
        {"logical_and", 2, truths, answer, arithmetic<bit_and>, "Whether both are true"},
        {"logical_not", 1, truths, answer, arithmetic<complement>, "Whether x is false"},
        {"logical_or", 2, truths, answer, arithmetic<bit_or>, "Whether either is true"},
        {"logical_xor", 2, truths, answer, arithmetic<bit_xor>, "Whether just one is true"},
        {"maximum", 2, ordered, same, extreme<greater>, "The greater, or NaN if either is,"},
        {"minimum", 2, ordered, same, extreme<less>, "The smaller, or NaN if either is,"},
        {"multiply", 2, any, same, arithmetic<multiply>, "`x1 * x2`"},
        {"negative", 1, numbers, same, arithmetic<negate>, "`-x`"},
        {"nextafter", 2, floating_real, same, by_name, "The next floating value after x1 towards x2"},
        {"not_equal", 2, any, answer, comparison<not_equal>, "`x1 != x2`"},
        {"positive", 1, numbers, same, unchanged, "`+x`"},
        {"pow", 2, counted, same, power, "`x1 ** x2`"},
        {"reciprocal", 1, counted, same, reciprocal_of, "One over x"},
        {"remainder", 2, counted_real, same, by_own_function, "`x1 % x2`, which has the sign of x2,"},
        {"round", 1, any, same, to_integer, "The nearest integer, or the even one of two,"},
        {"sign", 1, numbers, same, sign_of, "`x / abs(x)`, or 0 for 0,"},
        {"signbit", 1, floating_real, answer, sign_bit, "Whether the sign bit is set"},
        {"sin", 1, floating, same, by_name, "The sine"},
        {"sinh", 1, floating, same, by_name, "The hyperbolic sine"},
        {"sqrt", 1, floating, same, by_name, "The square root"},
        {"square", 1, counted, same, square_of, "`x * x`"},
        {"subtract", 2, numbers, same, arithmetic<subtract>, "`x1 - x2`"},
        {"tan", 1, floating, same, by_name, "The tangent"},
        {"tanh", 1, floating, same, by_name, "The hyperbolic tangent"},
        {"trunc", 1, ordered, same, to_integer, "The next integer towards 0"},
    });
    return all;
}

} // namespace yoke::dynamic
