#pragma once

#include "array/expression_program.hpp"
#include "discover/device_facts.hpp"
#include "yoke/ocl/kernel.hpp"

namespace yoke::detail {

/// A user's binary operator or comparison, as text for an algorithm's own kernel. The text defines:
///
///     op_t            the type of the operands
///     OP(a, b)        the result; of a comparison, a uchar that is 0 or 1. It takes no vectors of operands
///     OP_PARAMETERS   for the list of each kernel and function that uses OP; never empty
///     OP_ARGUMENTS    the same names, to pass on
///
/// It stands alone, or anywhere after the text of a `fused_expression`.
class device_operator {
public:
    /// `body` comes from `traced`. Throws `argument_error` if it reads an array, or has too many scalars.
    device_operator(graph body, data_type operands);
    device_operator(const device_operator&) = delete;
    device_operator& operator=(const device_operator&) = delete;

    /// Whether the constructor takes `body`.
    static bool can_be(const graph& body);

    bool needs_fp64() const { return program_.needs_fp64(); }
    bool calls_functions() const { return program_.calls_functions(); }

    /// Whether the operands have floating numbers, so that the grouping may change the rounding.
    bool rounds() const;

    std::string text(const device_facts& device) const;

    /// Appends bytes that differ whenever the text does. The values of scalars are in neither.
    void append_key(std::string& key) const { key += key_; }

    /// Sets the arguments of OP_PARAMETERS, the first of which has that `index`. Returns the next index.
    unsigned bind(const ocl::kernel& kernel, unsigned index) const;

private:
    graph body_;
    data_type operands_;
    expression_program program_;
    std::string key_;
};

} // namespace yoke::detail
