/// NumPy's types of elements, and its rules for mixing and converting them.
#pragma once

#include "yoke/array/graph.hpp"
#include "yoke/base/error.hpp"

#include <optional>

namespace yoke::dynamic {

using detail::graph;

/// Wrong calls for which Python has a class of its own.
struct type_error : argument_error {
    using argument_error::argument_error;
};
struct index_error : argument_error {
    using argument_error::argument_error;
};
struct overflow_error : argument_error {
    using argument_error::argument_error;
};

/// A stored `bool_` is always 0 or 1.
enum class dtype : unsigned char {
    bool_,
    uint8,
    int8,
    uint16,
    int16,
    uint32,
    int32,
    uint64,
    int64,
    float32,
    float64,
    complex64,
    complex128
};
inline constexpr std::size_t dtype_count = 13;

/// Each can be converted to the later ones under NumPy's rule "same_kind".
enum class dtype_kind : unsigned char { truth, unsigned_integer, signed_integer, real, complex };

dtype_kind kind_of(dtype type);
inline bool is_integer(dtype type) {
    return type >= dtype::uint8 && type <= dtype::int64;
}
inline bool is_inexact(dtype type) {
    return type >= dtype::float32;
}
inline bool is_complex(dtype type) {
    return type >= dtype::complex64;
}

/// NumPy's, such as "float32".
const char* name_of(dtype type);
std::size_t size_of(dtype type);
detail::data_type device_type(dtype type);

/// The type of a complex number's parts; any other is its own.
dtype real_type(dtype type);

/// The smallest type that holds both, or `float64` where no integer does.
dtype promoted(dtype a, dtype b);

/// One of Python's own numbers. It is *weak*: it takes the type of an array of its kind.
struct host_number {
    dtype type = dtype::int64; ///< What it has when it is alone.
    long double real = 0;
    double imaginary = 0;
};

dtype promoted(dtype strong, const host_number& weak);

/// A scalar. Throws `overflow_error` if an integer type cannot hold `value`, and `type_error` if it would
/// lose an imaginary part.
graph scalar_as(const host_number& value, dtype type);
inline graph scalar_as(long double value, dtype type) {
    return scalar_as({dtype::float64, value}, type);
}

/// NumPy's `astype`, but floating values beyond an integer type's range become its nearest. Throws
/// `type_error` where an imaginary part would be lost.
graph converted(graph values, dtype from, dtype to);

} // namespace yoke::dynamic
