#pragma once

#include "array/expression_program.hpp"

#include <span>
#include <string>

namespace yoke::detail {

/// The function of a `call` that sees the bits of one number as those of another.
inline constexpr const char* same_bits = "as_type";

bool is_floating(scalar_type type);
bool is_signed_integer(scalar_type type);

/// The signed or unsigned integer type as wide as `type`.
scalar_type signed_like(scalar_type type);
scalar_type unsigned_like(scalar_type type);
scalar_type unsigned_of_size(std::size_t bytes); ///< The narrowest that has so many, up to 8.

/// Of a vector; a number counts as one component.
inline std::size_t component_count(data_type type) {
    return type.compound != nullptr ? type.compound->members.size() : 1;
}
inline scalar_type component_type(data_type type) {
    return type.compound != nullptr ? type.compound->members.front().type : type;
}

/// What begins a function that should cost no call. With a struct among its parameters, inlining is left to
/// the compiler: where it is forced, rusticl 25 gets such a function wrong.
inline const char* inline_specifiers(std::span<const data_type> parameters) {
    for (const data_type type : parameters)
        if (type.compound != nullptr && type.compound->is_struct()) return "static inline";
    return "static inline __attribute__((always_inline))";
}

/// "float" for a width of 1, else such as "float4".
std::string vector_name(data_type type, unsigned width);

/// The macro of expression.cl that compares two of `type`.
const char* comparison_macro(data_type type);

/// OpenCL C for a step that has operands, in which the value of step 7 is called `v7`. It gives the same
/// values at every width, though OpenCL's own operators do not.
std::string operation_text(const listed_node& step, vector_form form);

} // namespace yoke::detail
