#include "array/graph_cutting.hpp"

#include "array/assignment.hpp"
#include "array/expression_program.hpp"

#include <algorithm>

namespace yoke::detail {
namespace {

bool fits_one_kernel(const graph& root) {
    using program = expression_program;
    if (root->tree_steps <= program::most_steps && root->tree_bytes <= program::most_parameter_bytes)
        return true;
    const std::span roots(&root, 1);
    return node_list(roots).nodes.size() <= program::most_steps &&
           program(roots).parameter_bytes() <= program::most_parameter_bytes;
}

/// `listed` with its operands taken from `rebuilt`, where the heaviest are computed until it fits.
graph rebuild_node(const listed_node& listed, std::vector<graph>& rebuilt, const expression_extent& extent) {
    const auto weight = [&](std::size_t i) {
        return std::pair(rebuilt[i]->tree_steps, rebuilt[i]->tree_bytes);
    };
    while (true) {
        graph node = node_like(listed.node(), node_list::operands_from(listed, rebuilt));
        if (fits_one_kernel(node)) return node;
        graph& heaviest = rebuilt[std::ranges::max(listed.inputs(), {}, weight)];
        heaviest = array_node(evaluate(heaviest, extent), heaviest->type);
    }
}

} // namespace

graph cut_to_fit(graph root, const expression_extent& extent) {
    if (fits_one_kernel(root)) return root;
    node_list list(std::span(&root, 1));
    std::vector<graph> rebuilt(list.nodes.size());
    for (std::size_t place = 0; place < rebuilt.size(); ++place) {
        const listed_node& listed = list.nodes[place];
        rebuilt[place] = listed.operand_count == 0 ? *listed.handle : rebuild_node(listed, rebuilt, extent);
        for (const std::size_t input : listed.inputs())
            if (--list.nodes[input].references == 0) rebuilt[input] = nullptr;
    }
    return std::move(rebuilt.back());
}

} // namespace yoke::detail
