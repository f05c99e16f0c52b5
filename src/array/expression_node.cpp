#include "array/expression_node.hpp"

#include "base/fail.hpp"
#include "storage/storage.hpp"

#include <algorithm>
#include <cstring>

namespace yoke::detail {
namespace {

/// Graphs bigger than this are taken apart in a loop, since recursion could overflow the stack.
constexpr std::size_t deepest_recursion = 64;

graph new_node(operation op, scalar_type type) {
    graph node = std::make_shared<expression_node>();
    node->op = op;
    node->type = type;
    return node;
}

} // namespace

void expression_extent::merge(const expression_extent& other) {
    if (size && other.size && *size != *other.size)
        fail<argument_error>("operands differ in size: {} and {} elements", *size, *other.size);
    if (home && other.home) require_same_workers(*home, *other.home);
    if (!size) size = other.size;
    if (!home) home = other.home;
}

expression_node::~expression_node() {
    if (tree_steps <= deepest_recursion) return;
    std::vector<graph> pending;
    const auto detach_operands = [&](expression_node& node) {
        for (graph& operand : node.operands)
            if (operand) pending.push_back(std::move(operand));
    };
    detach_operands(*this);
    while (!pending.empty()) {
        const graph next = std::move(pending.back());
        pending.pop_back();
        if (has_owners(next, 1)) detach_operands(*next);
    }
}

graph array_node(std::shared_ptr<const storage> values, scalar_type type) {
    const std::size_t size = values ? values->size() : 0;
    return slice_node(std::move(values), type, 0, size);
}

graph slice_node(std::shared_ptr<const storage> values, scalar_type type, std::size_t begin,
                 std::size_t end) {
    const std::size_t size = values ? values->size() : 0;
    if (begin > end || end > size)
        fail<argument_error>("cannot take the slice [{}, {}) of an array of {} elements", begin, end, size);
    graph node = new_node(operation::array, type);
    node->extent.size = end - begin;
    if (values) node->extent.home = values->home();
    node->values = std::move(values);
    node->first = begin;
    return node;
}

graph scalar_node(scalar_type type, const void* value) {
    graph node = new_node(operation::scalar, type);
    std::memcpy(&node->scalar, value, size_of(type));
    return node;
}

graph index_node(const team* home, std::size_t size) {
    graph node = new_node(operation::index, scalar_type::i64);
    node->extent.size = size;
    if (home != nullptr) node->extent.home = *home;
    return node;
}

graph operation_node(operation op, scalar_type type, graph a, graph b, graph c) {
    graph node = new_node(op, type);
    node->operands = {std::move(a), std::move(b), std::move(c)};
    for (const graph& operand : node->operands) {
        if (!operand) break;
        node->extent.merge(operand->extent);
        node->tree_steps = std::min(node->tree_steps + operand->tree_steps, SIZE_MAX / 2);
    }
    return node;
}

graph function_node(operation op, const char* name, scalar_type type, graph a, graph b, graph c) {
    graph node = operation_node(op, type, std::move(a), std::move(b), std::move(c));
    node->function = name;
    return node;
}

std::size_t element_count(const graph& values) {
    if (!values->extent.size)
        fail<argument_error>("an expression of scalars alone has no size: use an array or indices(n) in it");
    return *values->extent.size;
}

} // namespace yoke::detail
