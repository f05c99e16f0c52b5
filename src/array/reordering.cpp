#include "array/reordering.hpp"

#include "array/assignment.hpp"
#include "array/box_maps.hpp"
#include "array/views.hpp"
#include "data/storage_copies.hpp"

#include <cstdlib>

namespace yoke::detail {
namespace {

/// Up to here it is quicker to fetch the elements whole.
constexpr std::size_t most_fetched_span = 4096;

bool wants_reordering(const expression_node& leaf) {
    return leaf.op == operation::array && leaf.view.walk &&
           leaf.view.walk->interleaved_span() > most_fetched_span &&
           leaf.view.values->places_in(leaf.view.reach({0, *leaf.extent.size})).size() > 1;
}

/// The same box of elements in a source and in a target. Both have plain axes of the same extents.
struct moved_box {
    index_map from;
    index_map to;

    moved_box slabs(std::size_t k, index_range coordinates) const {
        return {slabs_of(from, k, coordinates), slabs_of(to, k, coordinates)};
    }
};

std::span<const array_part> parts_under(const storage& values, const index_map& map) {
    return values.places_in(map.reach({0, map.size()}));
}

/// Cuts a box that lies in several parts at one end, across the axis with the longest stride there. The first
/// piece lies in one part, or is a single slab.
std::array<moved_box, 2> cut_in_two(const moved_box& box, index_map moved_box::* end, const storage& values) {
    const std::vector<map_axis>& axes = (box.*end).axes;
    const auto longest = std::ranges::max_element(
        axes, {}, [](const map_axis& each) { return each.extent > 1 ? std::abs(each.stride) : 0; });
    const auto k = static_cast<std::size_t>(longest - axes.begin());
    const std::size_t inside = first_that_fails({0, longest->extent}, [&](std::size_t last) {
        return parts_under(values, box.slabs(k, {0, last + 1}).*end).size() == 1;
    });
    const std::size_t cut = std::max<std::size_t>(inside, 1);
    return {box.slabs(k, {0, cut}), box.slabs(k, {cut, longest->extent})};
}

graph computed_on(const worker_pin& worker, graph values) {
    const data_type type = values->type;
    const std::size_t count = element_count(values);
    auto packed = std::make_shared<storage>(*values->extent.home, type, array_layout{{worker, {0, count}}});
    store_at(*packed, index_map::dense(count), std::move(values));
    return array_node(std::move(packed), type);
}

/// The copy has each element once. Its leaf repeats them, and goes past edges, as the old one did.
graph reordered(const expression_node& leaf) {
    const storage& source = *leaf.view.values;
    index_map map = leaf.view.map(*leaf.extent.size);
    moved_box all{{map.first, {}}, {}};
    for (const map_axis& each : map.axes)
        all.from.axes.push_back({each.stride == 0 ? 1 : each.plain_extent(), each.stride});
    all.to = index_map::dense(all.from.shape());
    const auto copy = std::make_shared<storage>(
        source.home(), source.type(),
        plan_layout(source.home(), {all.to.size(), source.element_size(), needs_fp64(source.type())}));
    copy_places(leaf.view.values, all.from, *copy, all.to);
    map.first = 0;
    for (std::size_t k = 0; k < map.axes.size(); ++k)
        if (map.axes[k].stride != 0) map.axes[k].stride = all.to.axes[k].stride;
    return mapped_array(copy, leaf.type, simplified(std::move(map)), *leaf.extent.size);
}

} // namespace

void copy_places(const std::shared_ptr<const storage>& source, const index_map& from, storage& target,
                 const index_map& to) {
    for (std::vector<moved_box> pending{{from, to}}; !pending.empty();) {
        const moved_box box = std::move(pending.back());
        pending.pop_back();
        const std::size_t count = box.from.size();
        const std::span<const array_part> givers = parts_under(*source, box.from);
        const std::span<const array_part> takers = parts_under(target, box.to);
        if (takers.size() == 1 && simplified(box.from).is_one_range() && simplified(box.to).is_one_range()) {
            copy_elements(*source, {box.from.first, box.from.first + count},
                          target.parts_to_write(takers.front().range).front(), box.to.first);
        } else if (givers.size() > 1 || takers.size() > 1) {
            const auto [head, rest] = givers.size() > 1 ? cut_in_two(box, &moved_box::from, *source)
                                                        : cut_in_two(box, &moved_box::to, target);
            pending.insert(pending.end(), {rest, head});
        } else {
            graph values = mapped_array(source, source->type(), simplified(box.from), count);
            if (givers.front().worker != takers.front().worker)
                values = computed_on(givers.front().worker, std::move(values));
            store_at(target, box.to, std::move(values));
        }
    }
}

graph with_leaves_in_order(graph root) {
    if (!root->has_walks) return root;
    const node_list list(std::span(&root, 1));
    if (std::ranges::none_of(list.nodes, wants_reordering, &listed_node::node)) return root;
    std::vector<graph> made;
    std::vector<std::size_t> replaced;
    for (const listed_node& listed : list.nodes) {
        const expression_node& node = listed.node();
        if (!wants_reordering(node)) {
            made.push_back(listed.operand_count == 0
                               ? *listed.handle
                               : node_like(node, node_list::operands_from(listed, made)));
            continue;
        }
        const auto same = std::ranges::find_if(
            replaced, [&](std::size_t place) { return list.nodes[place].node().reads_the_same_as(node); });
        made.push_back(same != replaced.end() ? graph(made[*same]) : reordered(node));
        replaced.push_back(made.size() - 1);
    }
    return std::move(made.back());
}

} // namespace yoke::detail
