#include "array/expression_node.hpp"

#include <algorithm>
#include <unordered_map>

namespace yoke::detail {
namespace {

/// As many as fit the 1 KiB that an allocator hands out fastest.
constexpr std::size_t usual_nodes = 1024 / sizeof(listed_node);

/// Lists graphs without recursion, as one grown in a loop is as deep as the loop was long.
class node_lister {
public:
    explicit node_lister(std::vector<listed_node>& nodes) : nodes_(nodes) {}

    /// Returns the place of `root`.
    std::size_t list(const graph& root) {
        std::optional<std::size_t> place = enter(root);
        while (!path_.empty()) {
            listed_node& top = path_.back();
            if (place) top.operands[top.operand_count++] = *place;
            const auto& operands = top.node().operands;
            const bool has_more = top.operand_count < operands.size();
            place = has_more ? enter(operands[top.operand_count]) : leave();
        }
        return *place;
    }

private:
    /// The place of a leaf, or of a node that is listed already; any other goes on the path.
    std::optional<std::size_t> enter(const graph& node) {
        if (const std::optional<std::size_t> known = node.use_count() > 1 ? place_of(*node) : std::nullopt) {
            ++nodes_[*known].references;
            return known;
        }
        if (node->operands.empty()) return add({&node});
        path_.reserve(usual_nodes);
        path_.push_back({&node});
        return std::nullopt;
    }

    std::optional<std::size_t> place_of(const expression_node& node) const {
        for (std::size_t place = 0; place < std::min(nodes_.size(), searched); ++place)
            if (&nodes_[place].node() == &node) return place;
        const auto known = shared_.find(&node);
        return known != shared_.end() ? std::optional(known->second) : std::nullopt;
    }

    std::optional<std::size_t> leave() {
        const std::size_t place = add(path_.back());
        path_.pop_back();
        return place;
    }

    std::size_t add(const listed_node& done) {
        nodes_.push_back(done);
        if (nodes_.size() > searched && done.handle->use_count() > 1)
            shared_.emplace(&done.node(), nodes_.size() - 1);
        return nodes_.size() - 1;
    }

    static constexpr std::size_t searched = 12; ///< The first nodes are not worth a place in the map.

    std::vector<listed_node>& nodes_;
    std::vector<listed_node> path_;
    std::unordered_map<const expression_node*, std::size_t> shared_; ///< Only these can be met twice.
};

} // namespace

node_list::node_list(std::span<const graph> graphs) {
    nodes.reserve(usual_nodes);
    roots.reserve(graphs.size());
    node_lister lister(nodes);
    for (const graph& root : graphs) roots.push_back(lister.list(root));
}

long node_list::passing_owners_of(const storage& values,
                                  const std::function<bool(const expression_node&)>& is_harmless) const {
    long owners = 0;
    std::vector<bool> reads(nodes.size());
    for (std::size_t place = 0; place < nodes.size(); ++place) {
        const listed_node& listed = nodes[place];
        const bool owns = listed.node().view.values.get() == &values && is_harmless(listed.node());
        reads[place] = owns || std::ranges::any_of(listed.inputs(), [&](std::size_t i) { return reads[i]; });
        if (reads[place] && listed.handle->use_count() != listed.references) return 0;
        if (owns) ++owners;
    }
    return owners;
}

std::vector<graph> node_list::operands_from(const listed_node& listed, const std::vector<graph>& made) {
    std::vector<graph> operands;
    operands.reserve(listed.operand_count);
    for (const std::size_t input : listed.inputs()) operands.push_back(made[input]);
    return operands;
}

} // namespace yoke::detail
