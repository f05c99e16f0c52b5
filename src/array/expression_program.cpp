#include "array/expression_program.hpp"

#include "array/walk_parameters.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace yoke::detail {
namespace {

/// In one step, as every small call of an algorithm pays for its keys.
template <class... Numbers>
void append_numbers(std::string& key, Numbers... numbers) {
    const std::array<std::uint16_t, sizeof...(Numbers)> words{static_cast<std::uint16_t>(numbers)...};
    key.append(reinterpret_cast<const char*>(words.data()), sizeof words);
}

} // namespace

expression_program::expression_program(std::span<const graph> roots)
    : steps_(roots), slots_(steps_.nodes.size()) {
    for (std::size_t place = 0; place < slots_.size(); ++place) {
        const expression_node& node = steps_.nodes[place].node();
        needs_fp64_ =
            needs_fp64_ || detail::needs_fp64(node.type) || (node.callee && node.callee->needs_fp64);
        calls_functions_ = calls_functions_ || node.callee;
        goes_by_component_ = goes_by_component_ || node.type.compound != nullptr || node.callee ||
                             (node.reads_storage() && !node.is_plain_array()) || node.view.walk;
        if (node.view.walk && walk_number(*node.view.walk) == walks_.size())
            walks_.push_back(node.view.walk.get());
        if (node.reads_storage()) slots_[place] = slot_for_array(node);
        if (node.op == operation::scalar) {
            slots_[place] = scalars_.size();
            scalars_.push_back(&node);
        }
    }
}

std::size_t expression_program::slot_for_array(const expression_node& node) {
    const auto known = std::ranges::find_if(
        arrays_, [&](const expression_node* other) { return other->reads_the_same_as(node); });
    if (known != arrays_.end()) return static_cast<std::size_t>(known - arrays_.begin());
    arrays_.reserve(4);
    arrays_.push_back(&node);
    return arrays_.size() - 1;
}

std::size_t expression_program::walk_number(const index_map& walk) const {
    const auto known = std::ranges::find_if(walks_, [&](const index_map* other) { return *other == walk; });
    return static_cast<std::size_t>(known - walks_.begin());
}

std::size_t expression_program::row_length() const {
    std::size_t length = 0;
    for (const index_map* walk : walks_)
        if (walk->axes.size() > 1) length = std::gcd(length, std::gcd(walk->axes.back().extent, walk->skip));
    return length;
}

std::size_t expression_program::parameter_bytes() const {
    std::size_t bytes = 0;
    for (const expression_node* array : arrays_) bytes += array->own_parameter_bytes();
    for (const index_map* walk : walks_) bytes += walk_parameters(*walk).bytes();
    for (const expression_node* scalar : scalars_) bytes += scalar->tree_bytes;
    return bytes;
}

unsigned expression_program::natural_width() const {
    for (std::size_t root = 0; root < steps_.roots.size(); ++root)
        if (type(root).compound != nullptr) return 1;
    std::size_t widest = arrays_.empty() ? size_of(type()) : 1;
    for (const expression_node* array : arrays_) widest = std::max(widest, size_of(array->type));
    return static_cast<unsigned>(16 / std::bit_ceil(std::min<std::size_t>(widest, 16)));
}

unsigned expression_program::narrow_width() const {
    unsigned width = natural_width();
    for (std::size_t root = 0; root < steps_.roots.size(); ++root)
        while (width > 1 && width * size_of(type(root)) > 16) width /= 2;
    return width;
}

void expression_program::append_key(std::string& key, vector_form form) const {
    key.reserve(key.size() + 16 + 16 * slots_.size());
    append_numbers(key, 4 * form.width + (form.has_rows ? 2 : 0) + (form.aligned ? 1 : 0), slots_.size());
    for (std::size_t place = 0; place < slots_.size(); ++place) {
        const listed_node& step = steps_.nodes[place];
        const expression_node& node = step.node();
        append_numbers(key, node.op, node.type.scalar, node.reads_storage() && node.view.stride == 1,
                       node.view.walk ? 1 + walk_number(*node.view.walk) : 0, slots_[place],
                       step.operand_count);
        for (const std::size_t input : step.inputs()) append_numbers(key, input);
        if (node.type.compound != nullptr) key.append(name_of(node.type)).push_back('(');
        if (!node.function.empty()) key.append(node.function).push_back('(');
    }
    for (const std::size_t root : steps_.roots) append_numbers(key, root);
    for (const index_map* walk : walks_) key.append(walk_parameters(*walk).key());
}

} // namespace yoke::detail
