// The members of expression_program that write OpenCL C.
#include "array/expression.cl.hpp"
#include "array/expression_program.hpp"
#include "array/operation_text.hpp"
#include "array/subnormals.cl.hpp"
#include "array/walk.cl.hpp"
#include "array/walk_parameters.hpp"

#include <fmt/core.h>

#include <set>

namespace yoke::detail {
namespace {

/// What ends the names of expression.cl's macros for such a vector in memory.
std::string memory_form(data_type type, unsigned width) {
    const bool is_narrow = type.compound == nullptr && width >= 8 && size_of(type) * width <= 16;
    return is_narrow ? fmt::format("{}_BY_{}", width, size_of(type)) : "PLAIN";
}

} // namespace

std::string expression_program::leaf_text(std::size_t place, vector_form form,
                                          std::string_view prefix) const {
    const expression_node& node = steps_.nodes[place].node();
    const std::size_t slot = slots_[place];
    const std::string type = vector_name(node.type, form.width);
    if (node.op == operation::parameter) return node.function;
    if (node.op == operation::scalar)
        return fmt::format("{}{}_scalar{}", form.width == 1 ? "" : "(" + type + ")", prefix, slot);
    if (node.view.walk) {
        const std::string offset = fmt::format("walk{}", walk_number(*node.view.walk));
        return node.op == operation::index ? offset
                                           : fmt::format("expr_array{0}[expr_offset{0} + {1}]", slot, offset);
    }
    const char* const index = form.has_rows ? "(i + along)" : "i";
    if (node.op == operation::index)
        return fmt::format("(long)(EXPR_FIRST + {}){}", index,
                           form.width == 1 ? "" : " + COMPONENT_NUMBERS(long)");
    std::string address = fmt::format("expr_array{0} + expr_offset{0} + {1}", slot, index);
    if (node.view.stride != 1) address += fmt::format(" * expr_stride{}", slot);
    if (node.op == operation::pointer) return address;
    if (form.aligned || form.width == 1)
        return fmt::format("OF_BITS_{0}({1}, *(global const BITS_{0}({1})*)({2}))",
                           memory_form(node.type, form.width), type, address);
    return fmt::format("LOAD_VECTOR({})", address);
}

std::string expression_program::parameter_macros(std::string_view prefix, std::string_view macro) const {
    std::string parameters = fmt::format("ulong {}_first", prefix);
    std::string arguments = fmt::format("{}_first", prefix);
    const auto add = [&](std::string_view type, std::string_view name, std::size_t slot) {
        parameters += fmt::format(", {} {}_{}{}", type, prefix, name, slot);
        arguments += fmt::format(", {}_{}{}", prefix, name, slot);
    };
    for (std::size_t slot = 0; slot < arrays_.size(); ++slot) {
        add(fmt::format("global const {}*", name_of(arrays_[slot]->type)), "array", slot);
        add("ulong", "offset", slot);
        if (arrays_[slot]->view.stride != 1 && !arrays_[slot]->view.walk) add("long", "stride", slot);
        if (arrays_[slot]->op == operation::pointer) add("ulong", "last", slot);
    }
    for (std::size_t slot = 0; slot < scalars_.size(); ++slot)
        add(name_of(scalars_[slot]->type), "scalar", slot);
    for (std::size_t number = 0; number < walks_.size(); ++number)
        for (const auto& [type, name] : walk_parameters(*walks_[number]).declarations())
            add(type, name + "_walk", number);
    return fmt::format("#define {0}_PARAMETERS {1}\n#define {0}_ARGUMENTS {2}\n", macro, parameters,
                       arguments);
}

std::string expression_program::definitions(vector_form form) const {
    std::string text(form.flushes_subnormals ? embedded::subnormals_cl : "");
    if (!walks_.empty()) text += embedded::walk_cl;
    std::set<const std::string*> written;
    const auto add = [&](const std::string& piece) {
        if (written.insert(&piece).second) text += piece;
    };
    for (const listed_node& step : steps_.nodes) {
        if (step.node().type.compound != nullptr) add(step.node().type.compound->definition);
        if (step.node().callee) add(step.node().callee->text);
    }
    return text + "#line 1 \"expression\"\n";
}

std::string expression_program::body_text(std::size_t root, vector_form form, std::string_view prefix) const {
    std::string text;
    for (std::size_t number = 0; number < walks_.size(); ++number)
        text += walk_parameters(*walks_[number]).text(number, form.has_rows ? "along" : "0");
    // Steps that only an earlier root needs come along, and the compiler drops them.
    for (std::size_t place = 0; place <= steps_.roots[root]; ++place) {
        const listed_node& step = steps_.nodes[place];
        const std::string type = vector_name(step.node().type, form.width);
        text += fmt::format(
            "    const {} v{} = {};\n", step.node().op == operation::pointer ? "global " + type + "*" : type,
            place, step.operand_count == 0 ? leaf_text(place, form, prefix) : operation_text(step, form));
        if (step.node().op == operation::pointer)
            text += fmt::format("    const ulong v{}_last = expr_last{};\n", place, slots_[place]);
    }
    return text + fmt::format("    return v{};\n", steps_.roots[root]);
}

std::string expression_program::root_text(std::size_t root, vector_form form) const {
    const std::string vector = vector_name(type(root), form.width);
    std::string text = fmt::format("EXPR_INLINE {1} expr{0}_element(uint i, EXPR_PARAMETERS) {{\n{2}}}\n"
                                   "#define expr{0}_t {1}\n"
                                   "#define EXPR{0}(i) expr{0}_element(i, EXPR_ARGUMENTS)\n"
                                   "#define EXPR{0}_COMPARE {3}\n",
                                   root, name_of(type(root)),
                                   body_text(root, {.flushes_subnormals = form.flushes_subnormals}, "expr"),
                                   comparison_macro(type(root)));
    if (form.has_rows)
        return text +
               fmt::format("EXPR_INLINE {1} expr{0}_in_row(uint i, long along, EXPR_PARAMETERS) {{\n{2}}}\n"
                           "#define EXPR{0}_IN_ROW(i, along) expr{0}_in_row(i, along, EXPR_ARGUMENTS)\n",
                           root, name_of(type(root)), body_text(root, form, "expr"));
    if (type(root).compound != nullptr && form.width > 1) return text;
    const std::string body = goes_by_component_
                                 ? fmt::format("    EXPR_RETURN_COMPONENTS(expr{0}_t, EXPR{0}, i);\n", root)
                                 : body_text(root, form, "expr");
    const std::size_t place = steps_.roots[root];
    const expression_node& last = steps_.nodes[place].node();
    const std::string bits =
        form.aligned && last.is_plain_array() && !last.view.walk
            ? fmt::format("*(global const expr{0}_bits*)(expr_array{1} + expr_offset{1} + i)", root,
                          slots_[place])
            : fmt::format("EXPR{0}_BITS(EXPR{0}_VECTOR(i))", root);
    return text +
           fmt::format("EXPR_INLINE {1} expr{0}_elements(uint i, EXPR_PARAMETERS) {{\n{2}}}\n"
                       "#define expr{0}_vector {1}\n"
                       "#define EXPR{0}_VECTOR(i) expr{0}_elements(i, EXPR_ARGUMENTS)\n"
                       "#define EXPR{0}_LOAD(i, to) STORE_VECTOR(EXPR{0}_VECTOR(i), to)\n"
                       "#define expr{0}_bits BITS_{3}({1})\n"
                       "#define EXPR{0}_BITS(values) TO_BITS_{3}(values)\n"
                       "#define EXPR{0}_OF_BITS(bits) OF_BITS_{3}({1}, bits)\n"
                       "EXPR_INLINE expr{0}_bits expr{0}_bits_at(uint i, EXPR_PARAMETERS) {{ return {4}; }}\n"
                       "#define EXPR{0}_BITS_AT(i) expr{0}_bits_at(i, EXPR_ARGUMENTS)\n",
                       root, vector, body, memory_form(type(root), form.width), bits);
}

std::string expression_program::text(vector_form form) const {
    std::string text =
        fmt::format("#define EXPR_WIDTH {}\n#define EXPR_ALIGNED {:d}\n#define EXPR_FLUSHES {:d}\n{}{}{}",
                    form.width, form.aligned, form.flushes_subnormals, embedded::expression_cl,
                    definitions(form), parameter_macros("expr", "EXPR"));
    text += "#define EXPR_READ_AHEAD(i) {";
    for (std::size_t slot = 0; slot < arrays_.size(); ++slot)
        if (arrays_[slot]->is_plain_array() && !arrays_[slot]->view.walk)
            text += fmt::format(" READ_AHEAD(expr_array{0} + expr_offset{0} + (i));", slot);
    text += " }\n";
    for (std::size_t root = 0; root < steps_.roots.size(); ++root) text += root_text(root, form);
    return text;
}

} // namespace yoke::detail
