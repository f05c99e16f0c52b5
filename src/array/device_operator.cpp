#include "array/device_operator.hpp"

#include "array/operation_text.hpp"
#include "base/fail.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

constexpr std::size_t most_operator_bytes = 256;
constexpr std::size_t most_operator_steps = 4096;

bool reads_only_operands(const graph& body, const expression_program& program) {
    return !body->extent.size && program.arrays().empty();
}

bool is_short_enough(const expression_program& program) {
    return program.parameter_bytes() <= most_operator_bytes &&
           program.steps().nodes.size() <= most_operator_steps;
}

bool has_floating_numbers(data_type type) {
    if (type.compound == nullptr) return is_floating(type);
    return std::ranges::any_of(type.compound->members, has_floating_numbers, &compound_type::member::type);
}

} // namespace

bool device_operator::can_be(const graph& body) {
    const expression_program program(std::span(&body, 1));
    return reads_only_operands(body, program) && is_short_enough(program);
}

device_operator::device_operator(graph body, data_type operands)
    : body_(std::move(body)), operands_(operands), program_(std::span(&body_, 1)) {
    if (!reads_only_operands(body_, program_))
        fail<argument_error>(
            "an operator or comparison may use only its two operands and scalars, but this one "
            "reads an array; put that into the algorithm's input");
    if (!is_short_enough(program_))
        fail<argument_error>(
            "an operator or comparison may have {} steps and {} bytes of scalars, but this one "
            "has {} and {}; write it as a yoke::function",
            most_operator_steps, most_operator_bytes, program_.steps().nodes.size(),
            program_.parameter_bytes());
    key_.append(name_of(operands_)).push_back('(');
    program_.append_key(key_, vector_form{});
}

bool device_operator::rounds() const {
    return has_floating_numbers(operands_);
}

std::string device_operator::text(const device_facts& device) const {
    const vector_form form{.flushes_subnormals = device.flushes_subnormals};
    return fmt::format("#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n{}{}{}"
                       "#define op_t {}\n"
                       "{} {} op_apply(op_t op_a, op_t op_b, OP_PARAMETERS) {{\n{}}}\n"
                       "#define OP(a, b) op_apply(a, b, OP_ARGUMENTS)\n",
                       operands_.compound != nullptr ? operands_.compound->definition : "",
                       program_.definitions(form), program_.parameter_macros("op", "OP"), name_of(operands_),
                       inline_specifiers({&operands_, 1}), name_of(program_.type()),
                       program_.body_text(0, form, "op"));
}

unsigned device_operator::bind(const ocl::kernel& kernel, unsigned index) const {
    kernel.set_arg(index++, cl_ulong{0});
    for (const expression_node* scalar : program_.scalars())
        kernel.set_arg_bytes(index++, scalar->scalar.data(), scalar->scalar.size());
    return index;
}

} // namespace yoke::detail
