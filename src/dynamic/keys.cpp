#include "dynamic/keys.hpp"

#include "array/assignment.hpp"
#include "array/scalar.hpp"
#include "array/subscripts.hpp"
#include "array/views.hpp"
#include "base/fail.hpp"
#include "yoke/algorithm/reduce.hpp"
#include "yoke/algorithm/select.hpp"
#include "yoke/algorithm/sort.hpp"

#include <algorithm>
#include <ranges>

namespace yoke::dynamic {
using namespace detail;
namespace {

using form = subscript::form;
constexpr scalar_type offset_type = scalar_type::i64;

graph of_offsets(operation op, graph a, graph b) {
    return operation_node(op, offset_type, std::move(a), std::move(b));
}

template <class Number>
graph offset_node(Number number) {
    const auto value = static_cast<std::int64_t>(number);
    return scalar_node(offset_type, &value);
}

std::size_t axes_taken_by(const key_item& item) {
    if (const auto* const array = std::get_if<ndarray>(&item)) return is_mask(*array) ? array->axes() : 1;
    const form kind = std::get<subscript>(item).kind;
    return kind == form::index || kind == form::slice ? 1 : 0;
}

void require_fit(const array_item& item, const index_map& places) {
    if (!is_mask(*item.values) && !is_integer(item.values->type()))
        fail<index_error>("an array in a key must hold integers or be a mask, but this one holds {}",
                          name_of(item.values->type()));
    const array_shape shape = item.values->shape();
    for (std::size_t k = 0; is_mask(*item.values) && k < shape.size(); ++k)
        if (shape[k] != places.axes[item.axis + k].extent && shape[k] != 0)
            fail<index_error>("a mask of the shape {} does not fit the shape {} from its axis {} on",
                              shape.text(), places.shape().text(), item.axis);
}

graph offsets_of_mask(const array_item& item, const index_map& places) {
    if (item.values->size() == 0) return constant_node(offset_node(0), 0);
    const auto first = places.axes.begin() + static_cast<std::ptrdiff_t>(item.axis);
    const index_map own{0, {first, first + static_cast<std::ptrdiff_t>(item.axes())}};
    return array_node(select_elements(positions_of(own), flattened(item.values->cheap_input(dtype::bool_))),
                      offset_type);
}

graph offsets_of_integers(const array_item& item, const index_map& places) {
    const map_axis& along = places.axes[item.axis];
    const graph given = saturated_node(item.values->cheap_input(item.values->type()), offset_type);
    const graph counted = operation_node(operation::choose, offset_type,
                                         comparison_node(operation::less, given, offset_node(0)),
                                         of_offsets(operation::add, given, offset_node(along.extent)), given);
    if (item.values->size() != 0) {
        std::uint64_t greatest = 0;
        const graph as_unsigned = flattened(converted_node(counted, scalar_type::u64));
        reduce(reduction::max, as_unsigned, &greatest);
        const auto place = static_cast<std::int64_t>(greatest);
        if (greatest >= along.extent)
            fail<index_error>("the index {} is out of range for an axis of {} elements",
                              place < 0 ? place - static_cast<std::int64_t>(along.extent) : place,
                              along.extent);
    }
    return of_offsets(operation::multiply, counted, offset_node(along.stride));
}

} // namespace

resolved_key::resolved_key(const ndarray& source, std::span<const key_item> key) {
    std::size_t named = 0;
    for (const key_item& item : key) named += axes_taken_by(item);
    std::vector<subscript> basic;
    std::size_t next_axis = 0;
    std::size_t runs = 0; // of neighbouring arrays and integers, which NumPy takes together
    bool is_in_run = false;
    for (const key_item& item : key) {
        const auto* const plain = std::get_if<subscript>(&item);
        const bool joins = plain == nullptr || plain->kind == form::index;
        if (joins && !is_in_run) result_axis = ++runs == 1 ? next_axis : 0;
        is_in_run = joins;
        if (plain == nullptr) {
            const array_item& array = arrays.emplace_back(array_item{&std::get<ndarray>(item), next_axis});
            require_one_team(source.home(), array.values->home());
            basic.insert(basic.end(), array.axes(), axes_taken_by(item) == 0 ? new_axis : every);
            next_axis += array.axes();
        } else {
            basic.push_back(*plain);
            has_ellipsis = has_ellipsis || plain->kind == form::ellipsis;
            next_axis += plain->kind == form::ellipsis ? source.axes() - named : joins ? 0 : 1;
        }
    }
    try {
        places = subscripted(source.places(), basic);
    } catch (const argument_error& failure) {
        throw index_error(failure.what());
    }
    for (const array_item& each : arrays) require_fit(each, places);
}

named_elements::named_elements(const resolved_key& key) : before_(key.result_axis), rest_(key.places) {
    for (const array_item& item : key.arrays) {
        const bool is_integers = !is_mask(*item.values);
        graph own = is_integers ? offsets_of_integers(item, key.places) : offsets_of_mask(item, key.places);
        may_repeat_ = may_repeat_ || is_integers;
        try {
            offsets_ = offsets_ ? of_offsets(operation::add, offsets_, own) : std::move(own);
        } catch (const argument_error& failure) {
            fail<index_error>("the arrays of a key do not fit each other: {}", failure.what());
        }
    }
    for (const array_item& item : key.arrays | std::views::reverse) {
        const auto first = rest_.axes.begin() + static_cast<std::ptrdiff_t>(item.axis);
        rest_.axes.erase(first, first + static_cast<std::ptrdiff_t>(item.axes()));
    }
    const std::vector<std::size_t> extents = shape_of(offsets_).extents();
    for (std::size_t k = 0; k < extents.size(); ++k)
        rest_.axes.insert(rest_.axes.begin() + static_cast<std::ptrdiff_t>(before_ + k), {extents[k], 0});
}

graph named_elements::positions() const {
    const bool are_all = rest_.size() == element_count(offsets_);
    return of_offsets(operation::add, spread(offsets_),
                      are_all ? offset_node(rest_.first) : positions_of(rest_));
}

graph named_elements::last_mentions(const team& home) const {
    const std::size_t count = element_count(offsets_);
    if (!may_repeat_ || count < 2) return nullptr;
    storage_ptr sorted = evaluate(flattened(offsets_), {count, home});
    storage_ptr order = evaluate(index_node(&home, count));
    sort_arrays(sorted, &order, ascending);
    storage_ptr is_last = evaluate(scalar_as(1, dtype::bool_), {count, home});
    scatter_elements(comparison_node(operation::not_equal, slice_node(sorted, offset_type, 0, count - 1),
                                     slice_node(sorted, offset_type, 1, count)),
                     slice_node(order, offset_type, 0, count - 1), nullptr, is_last);
    return spread(in_shape(array_node(is_last, scalar_of<bool>), offsets_->extent.shape));
}

graph named_elements::spread(graph values) const {
    std::vector<std::size_t> extents = shape_of(values).extents();
    extents.resize(rest_.axes.size() - before_, 1);
    return flattened(broadcast(detail::reshaped(std::move(values), extents), shape()));
}

} // namespace yoke::dynamic
