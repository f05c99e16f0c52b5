#include "dynamic/lazy_values.hpp"

#include "array/assignment.hpp"
#include "array/operation_text.hpp"
#include "base/sizes.hpp"
#include "data/storage.hpp"

#include <algorithm>
#include <map>

namespace yoke::dynamic {
using namespace detail;
namespace {

constexpr std::size_t most_lazy_values = 128;
constexpr std::size_t bytes_between_sweeps = 8 * mib;

/// Below this, another launch costs more than computing anything twice.
constexpr std::size_t least_shared_elements = 1024;

/// Up to here, a result that one worker computes is put beside its operand without weighing the memory.
constexpr std::size_t most_unplanned_elements = 1 << 18;

struct lazy_list {
    std::mutex mutex;
    std::vector<std::weak_ptr<contents>> entries; ///< The oldest first. Some are stored by now, or gone.
    std::atomic<std::size_t> bytes_since_sweep = 0;
};

lazy_list& the_lazy_list() {
    static auto* const list = new lazy_list; // arrays may outlive static objects
    return *list;
}

/// The listed contents that are still lazy, and their graphs.
struct lazy_values {
    std::vector<std::shared_ptr<contents>> owners;
    std::vector<graph> graphs;

    lazy_values() {
        lazy_list& list = the_lazy_list();
        const std::lock_guard lock(list.mutex);
        std::erase_if(list.entries, [&](const std::weak_ptr<contents>& entry) {
            std::shared_ptr<contents> owner = entry.lock();
            graph values = owner ? owner->lazy() : nullptr;
            if (!values) return true;
            owners.push_back(std::move(owner));
            graphs.push_back(std::move(values));
            return false;
        });
    }

    /// Nobody has asked for these, so one that cannot be computed is left for its own reader to learn why.
    void store(const std::vector<std::size_t>& chosen) && {
        graphs.clear();
        for (const std::size_t k : chosen) {
            try {
                owners[k]->stored();
            } catch (const out_of_memory&) { // NOLINT(bugprone-empty-catch)
            } catch (const no_device&) {     // NOLINT(bugprone-empty-catch)
            }
        }
    }
};

std::size_t result_bytes(const graph& values) {
    return element_count(values) * size_of(values->type);
}

unsigned own_cost(const expression_node& node) {
    static constexpr std::array<std::string_view, 13> quick{
        same_bits, "fabs", "abs",      "floor",    "ceil",          "trunc",        "rint",
        "min",     "max",  "copysign", "yoke_add", "yoke_subtract", "yoke_multiply"};
    if (node.op == operation::scalar) return 0;
    if (node.view.walk && node.view.walk->has_edges()) return low_cost + 1; // a second roll would divide
    if (node.op == operation::array || node.op == operation::divide || node.function == "sqrt") return 3;
    const auto is_called = [&](std::string_view name) { return node.function.starts_with(name); };
    const bool is_slow = node.op == operation::call && std::ranges::none_of(quick, is_called);
    return is_slow ? 16 : node.op == operation::lookup ? 8 : 1;
}

void add_cost(const expression_node& node, unsigned& cost) {
    cost += own_cost(node);
    for (const graph& operand : node.operands)
        if (cost < high_cost) add_cost(*operand, cost);
}

storage_ptr queued(const graph& values, const team& home) {
    const expression_node* leaf = values.get();
    while (!leaf->operands.empty())
        leaf = std::ranges::max(leaf->operands, {}, [](const graph& each) {
                   return each->extent.home != nullptr;
               }).get();
    const std::size_t size = element_count(values);
    if (leaf == values.get() || !leaf->is_plain_array() || size > most_unplanned_elements ||
        leaf->view.values->places().size() != 1)
        return evaluate(values, {size, home});
    // An assignment to existing elements is remembered, and goes straight to the driver the next time.
    const storage& operand = *leaf->view.values;
    auto result = std::make_shared<storage>(*values->extent.home, values->type,
                                            array_layout{{operand.places().front().worker, {0, size}}});
    assign_array(result, values);
    return result;
}

graph leaf_for(const expression_node& node, storage_ptr result) {
    return in_shape(array_node(std::move(result), node.type), node.extent.shape);
}

/// `listed` over the operands in `made`; the node itself if they are its own.
graph rebuilt(const listed_node& listed, const std::vector<graph>& made) {
    const expression_node& node = listed.node();
    if (std::ranges::equal(listed.inputs(), node.operands, {}, [&](std::size_t k) { return made[k]; }))
        return *listed.handle;
    return in_shape(node_like(node, node_list::operands_from(listed, made)), node.extent.shape);
}

using replacements = std::map<const expression_node*, graph>;

/// A graph of no team may also be that of a value on another one, which must not read from `home`.
void rewrite_all(const replacements& known, const team& home) {
    const lazy_values all;
    const node_list list(all.graphs);
    std::vector<graph> made;
    made.reserve(list.nodes.size());
    for (const listed_node& listed : list.nodes) {
        const auto found = known.find(&listed.node());
        made.push_back(found != known.end() ? found->second : rebuilt(listed, made));
    }
    for (std::size_t k = 0; k < all.graphs.size(); ++k)
        if (std::ranges::equal(all.owners[k]->home(), home))
            all.owners[k]->rewrite(all.graphs[k], made[list.roots[k]]);
}

/// How many leaves of `graphs` read each storage.
std::map<const storage*, std::pair<long, long>> readers_and_owners(std::span<const graph> graphs) {
    std::map<const storage*, std::pair<long, long>> counts;
    for (const listed_node& listed : node_list(graphs).nodes)
        if (const std::shared_ptr<const storage>& read = listed.node().view.values)
            counts[read.get()] = {counts[read.get()].first + 1, read.use_count()};
    return counts;
}

} // namespace

unsigned cost_of(const expression_node& values) {
    unsigned cost = 0;
    add_cost(values, cost);
    return cost;
}

graph with_shared_parts_stored(graph values, const team& home, const expression_node* passing) {
    if (values->extent.size.value_or(0) < least_shared_elements || cost_of(*values) < high_cost)
        return values;
    const node_list list(std::span(&values, 1));
    std::vector<bool> is_shared;
    is_shared.reserve(list.nodes.size());
    for (const listed_node& listed : list.nodes)
        is_shared.push_back(listed.node().extent.size &&
                            listed.handle->use_count() > listed.references + (&listed.node() == passing));
    if (values.get() == passing) is_shared.back() = false;
    replacements known;
    std::vector<graph> made;
    for (const listed_node& listed : list.nodes) {
        graph part = rebuilt(listed, made);
        if (is_shared[made.size()] && cost_of(*part) >= high_cost)
            known[&listed.node()] = part = leaf_for(listed.node(), queued(part, home));
        made.push_back(std::move(part));
    }
    if (!known.empty()) rewrite_all(known, home);
    return std::move(made.back());
}

storage_ptr computed(const graph& values, const team& home) {
    return queued(with_shared_parts_stored(values, home, values.get()), home);
}

void offer_result(const graph& values, const storage_ptr& result) {
    if (values.use_count() > 1 && result->size() >= least_shared_elements && cost_of(*values) > low_cost)
        rewrite_all({{values.get(), leaf_for(*values, result)}}, result->home());
}

void note_lazy(std::weak_ptr<contents> made) {
    lazy_list& list = the_lazy_list();
    {
        const std::lock_guard lock(list.mutex);
        list.entries.push_back(std::move(made));
        if (list.entries.size() % most_lazy_values != 0) return;
    }
    lazy_values all;
    std::vector<std::size_t> oldest;
    while (oldest.size() + most_lazy_values / 2 < all.owners.size()) oldest.push_back(oldest.size());
    std::move(all).store(oldest);
}

void note_allocation(std::size_t bytes) {
    std::atomic<std::size_t>& total = the_lazy_list().bytes_since_sweep;
    if (bytes == 0 || total.fetch_add(bytes) + bytes < bytes_between_sweeps) return;
    total = 0;
    lazy_values all;
    const auto counts = readers_and_owners(all.graphs);
    std::vector<std::size_t> wasteful;
    for (std::size_t k = 0; k < all.graphs.size(); ++k) {
        std::size_t kept = 0;
        for (const auto& [read, own] : readers_and_owners({&all.graphs[k], 1}))
            if (counts.at(read).first == own.second) kept += read->size() * read->element_size();
        if (kept > result_bytes(all.graphs[k])) wasteful.push_back(k);
    }
    std::move(all).store(wasteful);
}

void store_readers_of(const storage& target) {
    lazy_values all;
    std::vector<std::size_t> readers;
    std::size_t bytes = 0;
    for (std::size_t k = 0; k < all.graphs.size(); ++k) {
        if (!readers_and_owners({&all.graphs[k], 1}).contains(&target)) continue;
        readers.push_back(k);
        bytes += result_bytes(all.graphs[k]);
    }
    if (bytes <= target.size() * target.element_size()) std::move(all).store(readers);
}

} // namespace yoke::dynamic
