#include "yoke/array/stored_bools.hpp"

#include "array/expression_node.hpp"
#include "base/hash.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace yoke::detail {
namespace {

/// OpenCL C that gives a vector or struct back with its bools 0 or 1.
std::shared_ptr<const device_function> bool_settler(data_type type, const bool_offsets& bools) {
    std::string body;
    for (const std::size_t at : bools) body += fmt::format("    box.bytes[{0}] = box.bytes[{0}] != 0;\n", at);
    const std::string name = fmt::format("yoke_settled_{}_{:x}", name_of(type), stable_hash(body));
    return std::make_shared<device_function>(
        device_function{name, fmt::format("#ifndef HAS_{0}\n#define HAS_{0}\nstatic {1} {0}({1} value) {{\n"
                                          "    union {{ {1} value; uchar bytes[{2}]; }} box = {{value}};\n"
                                          "{3}    return box.value;\n}}\n#endif\n",
                                          name, name_of(type), size_of(type), body)});
}

} // namespace

bool_offsets bools_of_members(data_type type, const std::vector<bool_offsets>& of_each) {
    bool_offsets all;
    for (std::size_t i = 0; i < of_each.size(); ++i) {
        const compound_type::member& member = type.compound->members[i];
        for (std::size_t k = 0; k < std::max<std::size_t>(member.extent, 1); ++k)
            for (const std::size_t at : of_each[i])
                all.push_back(member.offset + k * size_of(member.type) + at);
    }
    return all;
}

graph truth_node(graph values, const bool_offsets& bools) {
    const data_type type = values->type;
    graph node = operation_node(operation::truth, type, std::move(values));
    if (type.compound != nullptr) {
        node->callee = bool_settler(type, bools);
        node->function = node->callee->name;
    }
    return node;
}

void settle_bools(void* elements, std::size_t count, std::size_t size, const bool_offsets& bools) {
    auto* const bytes = static_cast<unsigned char*>(elements);
    for (std::size_t start = 0; start < count * size; start += size)
        for (const std::size_t at : bools) bytes[start + at] = bytes[start + at] != 0 ? 1 : 0;
}

} // namespace yoke::detail
