/// The Array API's elementwise functions, with NumPy's types and values.
#pragma once

#include "dynamic/ndarray.hpp"

#include <string_view>

namespace yoke::dynamic {

/// What becomes of the operands' common type before a function computes in it.
enum class typing : unsigned char {
    any,
    ordered,       ///< no complex numbers
    numbers,       ///< no truth values
    counted,       ///< truth values become `int8`
    counted_real,  ///< likewise, and no complex numbers
    bits,          ///< only integers and truth values
    shifted,       ///< likewise, and truth values become `int8`
    truths,        ///< all become truth values
    quotient,      ///< integers become `float64`
    floating,      ///< integers become the smallest floating type that holds them
    floating_real, ///< likewise, and no complex numbers
};

enum class giving : unsigned char { same, truth, real };

/// The operands of a function, which have the type that it computes in.
struct typed_operands {
    const char* name;
    dtype type;
    graph a;
    graph b;
};

struct elementwise_function {
    const char* name;
    unsigned arity;
    typing takes;
    giving gives;
    graph (*make)(typed_operands);
    const char* summary;
};

std::span<const elementwise_function> elementwise_functions();

/// Throws `argument_error` if there is none.
const elementwise_function& function_named(std::string_view name);

/// The function of two graphs of one type, or of one.
graph called(std::string_view name, dtype type, graph a, graph b = nullptr);

/// A lazy result. With numbers alone it is on `team::current()`. Throws `type_error` for types that the
/// function does not take.
ndarray applied(const elementwise_function& function, std::span<const operand> operands);

/// `target += other` and its kin. Throws `type_error` if the result is of a later kind than `target`.
void apply_in_place(const elementwise_function& function, const ndarray& target, const operand& other);

ndarray chosen(const operand& conditions, const operand& a, const operand& b);

} // namespace yoke::dynamic
