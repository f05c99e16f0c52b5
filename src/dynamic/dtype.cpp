#include "dynamic/dtype.hpp"

#include "array/scalar.hpp"
#include "base/fail.hpp"

#include <algorithm>
#include <cmath>

namespace yoke::dynamic {
using namespace detail;
namespace {

struct dtype_facts {
    const char* name;
    dtype_kind kind;
    scalar_type part;
};

const dtype_facts& facts_of(dtype type) {
    using enum dtype_kind;
    using enum scalar_type;
    static constexpr std::array<dtype_facts, dtype_count> all{{{"bool", truth, u8},
                                                               {"uint8", unsigned_integer, u8},
                                                               {"int8", signed_integer, i8},
                                                               {"uint16", unsigned_integer, u16},
                                                               {"int16", signed_integer, i16},
                                                               {"uint32", unsigned_integer, u32},
                                                               {"int32", signed_integer, i32},
                                                               {"uint64", unsigned_integer, u64},
                                                               {"int64", signed_integer, i64},
                                                               {"float32", real, f32},
                                                               {"float64", real, f64},
                                                               {"complex64", complex, f32},
                                                               {"complex128", complex, f64}}};
    return all[static_cast<std::size_t>(type)];
}

/// NumPy's rule "safe", under which `float64` holds every integer.
bool holds(dtype wide, dtype narrow) {
    if (narrow == dtype::bool_) return true;
    if (kind_of(wide) < kind_of(narrow)) return false;
    return facts_of(wide).part == scalar_type::f64 ||
           holds_all_of(facts_of(wide).part, facts_of(narrow).part);
}

[[noreturn]] void refuse_complex(dtype to) {
    fail<type_error>("converting a complex number to {} would lose its imaginary part; take real() first",
                     name_of(to));
}

void require_in_range(long double integer, dtype type) {
    const bool is_signed = kind_of(type) == dtype_kind::signed_integer;
    const long double end = std::ldexp(is_signed ? 0.5L : 1.0L, static_cast<int>(8 * size_of(type)));
    const long double least = is_signed ? -end : 0;
    if (std::isnan(integer)) fail<argument_error>("NaN cannot be converted to {}", name_of(type));
    if (integer < least || integer >= end)
        fail<overflow_error>("{} is out of bounds for {}, which holds {} to {}", value_text(integer),
                             name_of(type), value_text(least), value_text(end - 1));
}

graph is_not_zero(graph numbers) {
    graph zero = number_node(0, numbers->type);
    return comparison_node(operation::not_equal, std::move(numbers), std::move(zero));
}

} // namespace

dtype_kind kind_of(dtype type) {
    return facts_of(type).kind;
}

const char* name_of(dtype type) {
    return facts_of(type).name;
}

std::size_t size_of(dtype type) {
    return yoke::size_of(facts_of(type).part) * (is_complex(type) ? 2 : 1);
}

data_type device_type(dtype type) {
    static const std::array pairs{vector_type(scalar_type::f32, 2), vector_type(scalar_type::f64, 2)};
    return is_complex(type) ? pairs[type == dtype::complex64 ? 0 : 1] : data_type(facts_of(type).part);
}

dtype real_type(dtype type) {
    return type == dtype::complex64 ? dtype::float32 : type == dtype::complex128 ? dtype::float64 : type;
}

dtype promoted(dtype a, dtype b) {
    dtype wide = std::max(a, b);
    while (a != b && !(holds(wide, a) && holds(wide, b)))
        wide = static_cast<dtype>(static_cast<int>(wide) + 1);
    return wide;
}

dtype promoted(dtype strong, const host_number& weak) {
    if (kind_of(weak.type) <= kind_of(strong) || (is_integer(weak.type) && is_integer(strong))) return strong;
    return strong == dtype::float32 ? dtype::complex64 : weak.type;
}

graph scalar_as(const host_number& value, dtype type) {
    const scalar_type part = facts_of(type).part;
    if (type == dtype::bool_) return number_node(value.real != 0 || value.imaginary != 0 ? 1 : 0, part);
    if (is_complex(value.type) && !is_complex(type)) refuse_complex(type);
    if (is_integer(type)) require_in_range(std::trunc(value.real), type);
    std::array<char, 16> bytes{};
    store_number(value.real, part, bytes.data());
    if (is_complex(type)) store_number(value.imaginary, part, &bytes[yoke::size_of(part)]);
    return scalar_node(device_type(type), bytes.data());
}

graph converted(graph values, dtype from, dtype to) {
    if (from == to) return values;
    const scalar_type part = facts_of(to).part;
    if (is_complex(to)) {
        std::array parts{converted_node(is_complex(from) ? component_node(values, 0) : values, part),
                         is_complex(from) ? converted_node(component_node(values, 1), part)
                                          : number_node(0, part)};
        return compose_node(device_type(to), parts);
    }
    if (!is_complex(from))
        return to == dtype::bool_ ? is_not_zero(std::move(values)) : converted_node(std::move(values), part);
    if (to != dtype::bool_) refuse_complex(to);
    return operation_node(operation::bit_or, part, is_not_zero(component_node(values, 0)),
                          is_not_zero(component_node(values, 1)));
}

} // namespace yoke::dynamic
