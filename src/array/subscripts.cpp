// NumPy's basic indexing, and assignment to what it chooses.
#include "array/subscripts.hpp"

#include "array/assignment.hpp"
#include "array/box_maps.hpp"
#include "array/views.hpp"
#include "base/fail.hpp"
#include "data/storage.hpp"
#include "yoke/array/untyped_views.hpp"

namespace yoke::detail {

struct view_places {
    index_map map;
    array_shape shape;
    std::size_t array_size = 0;
};

namespace {

/// Takes the slice of `along`, and returns the offset of its first element.
std::ptrdiff_t take_slice(map_axis& along, const subscript& wanted) {
    if (wanted.step == 0) fail<argument_error>("the step of a slice is 0, but must be positive or negative");
    const auto extent = static_cast<std::ptrdiff_t>(along.extent);
    const bool is_rising = wanted.step > 0;
    const std::ptrdiff_t lowest = is_rising ? 0 : -1;
    const std::ptrdiff_t highest = extent + lowest;
    const auto within = [&](std::ptrdiff_t end) {
        return std::clamp(end < 0 ? end + extent : end, lowest, highest);
    };
    const std::ptrdiff_t begin = wanted.begin ? within(*wanted.begin) : is_rising ? lowest : highest;
    const std::ptrdiff_t end = wanted.end ? within(*wanted.end) : is_rising ? highest : lowest;
    const std::ptrdiff_t offset = begin * along.stride;
    const bool is_empty = is_rising ? end <= begin : end >= begin;
    along.extent = is_empty ? 0 : (end - begin + (is_rising ? -1 : 1)) / wanted.step + 1;
    if (along.extent > 1) along.stride *= wanted.step;
    return offset;
}

/// Nothing unless some order of its axes makes its positions rise.
std::optional<index_map> plain_places(const expression_node& leaf) {
    if (leaf.op != operation::array || leaf.spread != nullptr) return std::nullopt;
    const index_map map = leaf.view.map(*leaf.extent.size);
    const bool is_box = map.size() == leaf.extent.size && !map.has_edges() &&
                        in_order_of_strides(map, map).interleaved_span() == 0;
    return is_box ? std::optional(map) : std::nullopt;
}

} // namespace

index_map subscripted(const index_map& whole, std::span<const subscript> subscripts) {
    using form = subscript::form;
    const array_shape shape = whole.shape();
    const auto count_of = [&](form kind) {
        return static_cast<std::size_t>(std::ranges::count(subscripts, kind, &subscript::kind));
    };
    const std::size_t named = count_of(form::index) + count_of(form::slice);
    if (named > shape.size())
        fail<argument_error>("{} subscripts are too many for the shape {}", named, shape.text());
    if (count_of(form::ellipsis) > 1)
        fail<argument_error>("subscripts may have only one ellipsis, but these have {}",
                             count_of(form::ellipsis));

    index_map map{whole.first, {}};
    std::size_t next = 0;
    for (const subscript& each : subscripts) {
        if (each.kind == form::new_axis) {
            map.axes.emplace_back();
        } else if (each.kind == form::ellipsis) {
            for (std::size_t k = named; k < shape.size(); ++k) map.axes.push_back(whole.axes[next++]);
        } else if (each.kind == form::slice) {
            map.first += take_slice(map.axes.emplace_back(whole.axes[next++]), each);
        } else {
            map.first += whole.axes[next].offset(checked_index(each.begin.value_or(0), shape, next));
            ++next;
        }
    }
    while (next < shape.size()) map.axes.push_back(whole.axes[next++]);
    return map;
}

graph subscripted(const graph& values, std::span<const subscript> subscripts) {
    return mapped(values, subscripted(index_map::dense(shape_of(values)), subscripts));
}

std::shared_ptr<const view_places> places_of(const graph& view) {
    const expression_node& leaf = view->op == operation::truth ? *view->operands.front() : *view;
    const std::optional<index_map> map = plain_places(leaf);
    if (!map)
        fail<argument_error>("this view of the shape {} cannot be assigned to, as no strides describe it; "
                             "reshape the values to "
                             "fit the view before its own reshape",
                             shape_of(view).text());
    return std::make_shared<const view_places>(
        view_places{*map, shape_of(view), array_size(leaf.view.values.get())});
}

void assign_view(untyped_array& target, const view_places& places, graph values) {
    if (const std::size_t size = array_size(target.elements.get()); size != places.array_size)
        fail<argument_error>("a view was taken of {} elements, but the array now has {}", places.array_size,
                             size);
    if (values->extent.size) {
        std::vector<std::size_t> extents = shape_of(values).extents();
        while (extents.size() > places.shape.size() && extents.front() == 1) extents.erase(extents.begin());
        values = broadcast(reshaped(std::move(values), extents), places.shape);
    }
    assign_at(target.elements, places.map, std::move(values));
}

} // namespace yoke::detail
