#pragma once

#include "yoke/array/graph.hpp"
#include "yoke/team/team.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace yoke::detail {

/// What the operands of an expression must agree on. A scalar has neither.
struct expression_extent {
    std::optional<std::size_t> size;
    std::optional<team> home;

    /// Takes what `other` knows. Throws `argument_error`, giving both, if they differ.
    void merge(const expression_extent& other);
};

/// One operation and its operands. It never changes once it is made, so graphs share nodes freely.
struct expression_node {
    operation op = operation::scalar;
    scalar_type type = scalar_type::opaque;
    std::array<graph, 3> operands;
    std::string function;                  ///< Of `call` and `test`.
    std::uint64_t scalar = 0;              ///< Of `scalar`: its bytes, from the lowest address on.
    std::shared_ptr<const storage> values; ///< Of `array`; null if that has no elements and no team.
    std::size_t first = 0;                 ///< Of `array`: the index in `values` of element 0.
    expression_extent extent;
    std::size_t tree_steps = 1; ///< Nodes from here down, counting a shared one each time; it saturates.

    expression_node() = default;
    expression_node(const expression_node&) = delete;
    expression_node& operator=(const expression_node&) = delete;
    ~expression_node();
};

/// A node in a list, which refers to its operands by their places in that list.
struct listed_node {
    const graph* handle = nullptr; ///< One of its owners in the graph.
    std::array<std::size_t, 3> operands{};
    std::size_t operand_count = 0;
    long references = 1; ///< How many of its owners are roots or listed nodes.

    const expression_node& node() const { return **handle; }
    std::span<const std::size_t> inputs() const { return {operands.data(), operand_count}; }
};

/// Each node of some graphs once, operands first. It is valid while the roots stay where they are.
struct node_list {
    std::vector<listed_node> nodes;
    std::vector<std::size_t> roots;

    explicit node_list(std::span<const graph> graphs);

    /// How many owners of `values` will go when the roots go. None if part of the graph that reads `values`
    /// lives on elsewhere.
    long passing_owners_of(const storage& values) const;
};

} // namespace yoke::detail
