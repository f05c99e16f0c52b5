// Views are made by changing what the leaves read, so they cost no step of their own.
#include "array/spread_source.hpp"
#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "yoke/array/scalar.hpp"

namespace yoke::detail {
namespace {

/// Element i of a view is the element `first + i * step` of what it shows.
struct index_map {
    std::size_t first = 0;
    std::ptrdiff_t step = 1;
    std::size_t size = 0;
};

graph mapped_indices(const expression_node& old, const index_map& map) {
    constexpr scalar_type type = scalar_type::i64;
    graph result = index_node(old.extent.home, map.size);
    if (map.step != 1)
        result = operation_node(operation::multiply, type, std::move(result), scalar_node(type, &map.step));
    return operation_node(operation::add, type, std::move(result), scalar_node(type, &map.first));
}

graph mapped_leaf(const graph& leaf, const index_map& map) {
    if (leaf->op == operation::index) return mapped_indices(*leaf, map);
    if (leaf->op == operation::scalar) return constant_node(leaf, map.size);
    array_view view = leaf->view;
    view.first = view.position(map.first);
    view.stride = map.size > 1 ? view.stride * map.step : 1; // A lone element's stride could overflow.
    return view_node(leaf->op, leaf->type, std::move(view), map.size);
}

/// If there are `pieces`, they take the places of the spread leaves.
graph mapped(const graph& values, const index_map& map, std::span<graph> pieces = {}) {
    const node_list list(std::span(&values, 1));
    std::vector<graph> made;
    made.reserve(list.nodes.size());
    for (const listed_node& listed : list.nodes) {
        if (!listed.node().extent.size) {
            made.push_back(*listed.handle);
        } else if (listed.node().view.source && !pieces.empty()) {
            made.push_back(std::move(pieces.front()));
            pieces = pieces.subspan(1);
        } else if (listed.operand_count == 0) {
            made.push_back(mapped_leaf(*listed.handle, map));
        } else {
            made.push_back(node_like(listed.node(), node_list::operands_from(listed, made)));
        }
    }
    return std::move(made.back());
}

} // namespace

graph sliced(const graph& values, std::size_t begin, std::size_t end) {
    const std::size_t size = element_count(values);
    if (begin > end || end > size)
        fail<argument_error>("cannot take the slice [{}, {}) of an array of {} elements", begin, end, size);
    return mapped(values, {begin, 1, end - begin});
}

graph strided_graph(const graph& values, std::size_t step) {
    require_count("the step of strided", step);
    if (step == 0) fail<argument_error>("the step of strided is 0, but must be at least 1");
    return mapped(values, {0, static_cast<std::ptrdiff_t>(step), divide_up(element_count(values), step)});
}

graph reversed_graph(const graph& values) {
    const std::size_t size = element_count(values);
    return size == 0 ? values : mapped(values, {size - 1, -1, size});
}

graph stepped(const graph& values, std::size_t first, std::ptrdiff_t step, std::size_t size) {
    return mapped(values, {first, step, size});
}

spread_source::~spread_source() = default;

graph spread_node(std::shared_ptr<const spread_source> source, data_type type, std::size_t size) {
    return view_node(operation::array, type, {.source = std::move(source)}, size);
}

std::vector<const expression_node*> spread_leaves(const graph& values) {
    const node_list list(std::span(&values, 1));
    std::vector<const expression_node*> leaves;
    for (const listed_node& listed : list.nodes)
        if (listed.node().view.source) leaves.push_back(&listed.node());
    return leaves;
}

graph piece_of(const graph& values, index_range range, std::vector<graph> pieces) {
    return mapped(values, {range.begin, 1, range.size()}, pieces);
}

} // namespace yoke::detail
