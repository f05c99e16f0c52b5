/// The untyped graph behind `expr<T>`. Nothing here is meant to be called by users.
#pragma once

#include "yoke/base/element_type.hpp"
#include "yoke/base/export.hpp"

#include <cstddef>
#include <memory>

namespace yoke {
class team;
}

namespace yoke::detail {

class storage;
struct expression_node;

using graph = std::shared_ptr<expression_node>;

/// A truth value is a `u8` that is 0 or 1. Operands have the type of the result, but where noted.
enum class operation : unsigned char {
    array,
    scalar,
    index,
    convert, ///< From any type.
    negate,
    complement,
    add,
    subtract,
    multiply,
    divide,
    remainder,
    bit_and,
    bit_or,
    bit_xor,
    shift_left,
    shift_right,
    equal, ///< This and the next five compare two operands of one type.
    not_equal,
    less,
    less_equal,
    greater,
    greater_equal,
    choose, ///< The first operand is a truth value.
    call,   ///< An OpenCL C function, of whatever types it takes.
    test,   ///< An OpenCL C function that answers yes or no.
};

/// All of `values`. Null stands for an array with no elements and no team.
YOKE_API graph array_node(std::shared_ptr<const storage> values, scalar_type type);

/// The elements [begin, end) of `values`. Throws `argument_error` if it lacks some of them.
YOKE_API graph slice_node(std::shared_ptr<const storage> values, scalar_type type, std::size_t begin,
                          std::size_t end);

YOKE_API graph scalar_node(scalar_type type, const void* value);

/// 0 to `size - 1`. With a null `home` it goes to the team of the other operands.
YOKE_API graph index_node(const team* home, std::size_t size);

/// These throw `argument_error` if the operands differ in size or team.
YOKE_API graph operation_node(operation op, scalar_type type, graph a, graph b = {}, graph c = {});
YOKE_API graph function_node(operation op, const char* name, scalar_type type, graph a, graph b = {},
                             graph c = {});

/// Throws `argument_error` if `values` holds nothing but scalars, and so has no size.
YOKE_API std::size_t element_count(const graph& values);

} // namespace yoke::detail
