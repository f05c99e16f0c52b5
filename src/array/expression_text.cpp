// The members of expression_program that write OpenCL C.
#include "array/expression.cl.hpp"
#include "array/expression_program.hpp"
#include "array/operation_text.hpp"

#include <fmt/core.h>

namespace yoke::detail {
namespace {

std::string leaf_text(const expression_node& node, std::size_t slot, vector_form form) {
    const std::string type = vector_name(node.type, form.width);
    if (node.op == operation::scalar) return fmt::format("({})(expr_scalar{})", type, slot);
    if (node.op == operation::index)
        return fmt::format("(long)(EXPR_FIRST + i){}", form.width == 1 ? "" : " + LANE_NUMBERS(long)");
    const std::string address = fmt::format("expr_array{0} + expr_offset{0} + i", slot);
    if (form.aligned || form.width == 1) return fmt::format("*(global const {}*)({})", type, address);
    return fmt::format("LOAD_VECTOR({})", address);
}

} // namespace

std::string expression_program::parameter_macros() const {
    std::string parameters = "ulong expr_first";
    std::string arguments = "expr_first";
    for (std::size_t slot = 0; slot < arrays_.size(); ++slot) {
        parameters += fmt::format(", global const {0}* expr_array{1}, ulong expr_offset{1}",
                                  name_of(arrays_[slot]->type), slot);
        arguments += fmt::format(", expr_array{0}, expr_offset{0}", slot);
    }
    for (std::size_t slot = 0; slot < scalars_.size(); ++slot) {
        parameters += fmt::format(", {} expr_scalar{}", name_of(scalars_[slot]->type), slot);
        arguments += fmt::format(", expr_scalar{}", slot);
    }
    return fmt::format("#define EXPR_PARAMETERS {}\n#define EXPR_ARGUMENTS {}\n", parameters, arguments);
}

std::string expression_program::function_text(std::size_t root, const std::string& name,
                                              vector_form form) const {
    std::string text = fmt::format("EXPR_INLINE {} {}(uint i, EXPR_PARAMETERS) {{\n",
                                   vector_name(type(root), form.width), name);
    // Steps that only an earlier root needs come along, and the compiler drops them.
    for (std::size_t place = 0; place <= steps_.roots[root]; ++place) {
        const listed_node& step = steps_.nodes[place];
        text += fmt::format("    const {} v{} = {};\n", vector_name(step.node().type, form.width), place,
                            step.operand_count == 0 ? leaf_text(step.node(), slots_[place], form)
                                                    : operation_text(step, form.width));
    }
    return text + fmt::format("    return v{};\n}}\n", steps_.roots[root]);
}

std::string expression_program::text(vector_form form) const {
    std::string text =
        fmt::format("#define EXPR_WIDTH {}\n#define EXPR_ALIGNED {:d}\n{}#line 1 \"expression\"\n{}",
                    form.width, form.aligned, embedded::expression_cl, parameter_macros());
    for (std::size_t root = 0; root < steps_.roots.size(); ++root) {
        text += function_text(root, fmt::format("expr{}_element", root), vector_form{});
        text += function_text(root, fmt::format("expr{}_elements", root), form);
        text += fmt::format("#define expr{0}_t {1}\n"
                            "#define expr{0}_vector {2}\n"
                            "#define EXPR{0}(i) expr{0}_element(i, EXPR_ARGUMENTS)\n"
                            "#define EXPR{0}_VECTOR(i) expr{0}_elements(i, EXPR_ARGUMENTS)\n"
                            "#define EXPR{0}_LOAD(i, to) STORE_VECTOR(EXPR{0}_VECTOR(i), to)\n",
                            root, name_of(type(root)), vector_name(type(root), form.width));
    }
    return text;
}

} // namespace yoke::detail
