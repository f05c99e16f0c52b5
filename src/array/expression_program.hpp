#pragma once

#include "array/expression_node.hpp"

#include <string>

namespace yoke::detail {

/// How a kernel reads an expression.
struct vector_form {
    unsigned width = 1;              ///< Elements in a vector: 1, 2, 4, 8 or 16.
    bool aligned = true;             ///< Whether every array's offset in its buffer is a multiple of `width`.
    bool flushes_subnormals = false; ///< As the device does. It is in no key, since each worker has its own.
    bool has_rows = false;           ///< Whether the kernel wants EXPR0_IN_ROW.
};

/// Graphs as a straight line of steps over numbered kernel parameters. It is valid while the roots stay where
/// they are.
class expression_program {
public:
    /// The most that one graph may bring to a kernel. Every device takes 1024 bytes of parameters, which
    /// leaves room for two graphs and the kernel's own.
    static constexpr std::size_t most_steps = 256;
    static constexpr std::size_t most_parameter_bytes = 384;

    explicit expression_program(std::span<const graph> roots);

    const node_list& steps() const { return steps_; }

    /// The parameters. Nodes that read the same elements of the same storage share one.
    const std::vector<const expression_node*>& arrays() const { return arrays_; }
    const std::vector<const expression_node*>& scalars() const { return scalars_; }
    const std::vector<const index_map*>& walks() const { return walks_; } ///< Equal ones are there once.
    std::size_t parameter_bytes() const;

    /// The greatest length such that no walk turns a corner within a row, if the elements are cut into rows
    /// of that length. It is 0 if none ever does.
    std::size_t row_length() const;

    bool is_one_number() const {
        return slots_.size() == 1 && scalars_.size() == 1 && type().compound == nullptr;
    }
    bool needs_fp64() const { return needs_fp64_; }
    bool calls_functions() const { return calls_functions_; } ///< Of the user's.

    /// Whether it has so few and plain steps that a kernel may have many copies of them.
    bool is_light() const { return steps_.nodes.size() <= 8 && !goes_by_component_; }
    bool goes_by_component() const { return goes_by_component_; }
    data_type type(std::size_t root = 0) const { return steps_.nodes[steps_.roots[root]].node().type; }

    /// The width at which the widest array is read 16 bytes at a time. With none, the first root decides.
    /// It is 1 if a root is a vector or struct, since only such a width has its EXPR_VECTOR.
    unsigned natural_width() const;

    /// The same, but no vector of a root has more than 16 bytes either.
    unsigned narrow_width() const;

    /// Appends bytes that are equal for two programs exactly when their text is. It is far cheaper to make.
    void append_key(std::string& key, vector_form form) const;

    /// OpenCL C to put before a kernel. expression.cl lists the names that it defines.
    std::string text(vector_form form) const;

    /// The pieces of that text. Parameters' names begin with `prefix`, and their macros' with `macro`.
    std::string definitions(vector_form form) const;
    std::string parameter_macros(std::string_view prefix, std::string_view macro) const;
    std::string body_text(std::size_t root, vector_form form, std::string_view prefix) const;

private:
    std::size_t slot_for_array(const expression_node& node);
    std::size_t walk_number(const index_map& walk) const;
    std::string leaf_text(std::size_t place, vector_form form, std::string_view prefix) const;
    std::string root_text(std::size_t root, vector_form form) const;

    node_list steps_;
    std::vector<std::size_t> slots_; ///< For each step that is an array or a scalar, its number among those.
    std::vector<const expression_node*> arrays_;
    std::vector<const expression_node*> scalars_;
    std::vector<const index_map*> walks_;
    bool needs_fp64_ = false;
    bool calls_functions_ = false;
    bool goes_by_component_ = false; ///< Whether some step has no vector form.
};

} // namespace yoke::detail
