#include "array/subscripts.hpp"
#include "array/views.hpp"
#include "base/fail.hpp"
#include "yoke/array/operators.hpp"

#include <numeric>

namespace yoke::detail {
namespace {

std::vector<padding> width_of_each_axis(const array_shape& shape, std::span<const padding> widths) {
    if (widths.size() != 1 && widths.size() != shape.size())
        fail<argument_error>("pad got {} widths for the shape {}; give one for each axis, or one for all",
                             widths.size(), shape.text());
    for (const padding each : widths)
        for (const std::size_t width : {each.before, each.after}) require_count("a width of pad", width);
    return widths.size() == 1 ? std::vector(shape.size(), widths.front())
                              : std::vector(widths.begin(), widths.end());
}

array_shape padded_shape(const array_shape& shape, const std::vector<padding>& widths) {
    std::vector<std::size_t> extents;
    for (std::size_t k = 0; k < shape.size(); ++k) {
        require_count("the sum of two widths of pad", widths[k].before + widths[k].after);
        extents.push_back(shape[k] + widths[k].before + widths[k].after);
    }
    array_shape larger = std::move(extents);
    larger.elements();
    return larger;
}

map_axis past_the_ends(const map_axis& plain, std::size_t before, std::size_t extent, pad_mode mode) {
    return {extent, plain.stride, mode, -static_cast<std::ptrdiff_t>(before), 1, plain.extent};
}

} // namespace

graph reshaped(graph values, const array_shape& shape) {
    const std::size_t size = element_count(values);
    std::vector<std::size_t> extents = shape.extents();
    if (const auto open = std::ranges::find(extents, SIZE_MAX);
        open != extents.end() && std::ranges::count(extents, SIZE_MAX) == 1) {
        *open = 1;
        const std::size_t others = array_shape(extents).elements();
        if (others == 0)
            fail<argument_error>("cannot reshape {} to {}, where -1 could be any extent",
                                 shape_of(values).text(), shape.text());
        *open = size / others;
    }
    const array_shape wanted = std::move(extents);
    if (wanted.elements() != size)
        fail<argument_error>("cannot reshape {} to {}: it has {} elements", shape_of(values).text(),
                             shape.text(), size);
    return in_shape(std::move(values), shared(wanted));
}

graph broadcast(graph values, const array_shape& shape) {
    const std::size_t size = shape.elements();
    if (!values->extent.size) { // Scalars alone take any shape.
        if (values->op == operation::scalar) return in_shape(constant_node(values, size), shared(shape));
        return operation_node(operation::choose, values->type, broadcast(graph_as<bool>(true), shape), values,
                              values);
    }
    const array_shape own = shape_of(values);
    if (own == shape) return values;
    const index_map dense = index_map::dense(own);
    index_map map;
    bool fits = own.size() <= shape.size();
    for (std::size_t k = 0; fits && k < shape.size(); ++k) {
        const map_axis source =
            k + own.size() < shape.size() ? map_axis{} : dense.axes[k + own.size() - shape.size()];
        fits = source.extent == shape[k] || source.extent == 1;
        map.axes.push_back({shape[k], source.extent == 1 ? 0 : source.stride});
    }
    if (!fits) fail<argument_error>("the shape {} cannot be broadcast to {}", own.text(), shape.text());
    return size == element_count(values) ? in_shape(std::move(values), shared(shape)) : mapped(values, map);
}

index_map permuted(const index_map& whole, std::span<const std::ptrdiff_t> order) {
    const array_shape shape = whole.shape();
    index_map map{whole.first, {}};
    std::vector<bool> is_named(shape.size());
    for (const std::ptrdiff_t each : order) {
        const std::size_t k = axis(each).in(shape);
        is_named[k] = true;
        map.axes.push_back(whole.axes[k]);
    }
    if (order.size() != shape.size() || std::ranges::count(is_named, false) != 0)
        fail<argument_error>("the order {} must name each axis of the shape {} once",
                             array_shape(std::vector<std::size_t>(order.begin(), order.end())).text(),
                             shape.text());
    return map;
}

graph permuted(const graph& values, std::optional<std::span<const std::ptrdiff_t>> order) {
    const index_map dense = index_map::dense(shape_of(values));
    return mapped(values,
                  order ? permuted(dense, *order) : index_map{0, {dense.axes.rbegin(), dense.axes.rend()}});
}

graph with_axes_swapped(const graph& values, axis a, axis b) {
    const array_shape shape = shape_of(values);
    const std::size_t first = a.in(shape);
    const std::size_t second = b.in(shape);
    if (first == second) return values;
    index_map map = index_map::dense(shape);
    std::swap(map.axes[first], map.axes[second]);
    return mapped(values, map);
}

graph flipped(const graph& values, axis along) {
    std::vector<subscript> subscripts(along.in(shape_of(values)), every);
    subscripts.push_back(slice({}, {}, -1));
    return subscripted(values, subscripts);
}

graph with_new_axis(graph values, axis place) {
    const array_shape shape = shape_of(values);
    const std::optional<std::size_t> k = counted_from_either_end(place.number(), shape.size() + 1);
    if (!k) fail<argument_error>("the shape {} has no place for a new axis {}", shape.text(), place.number());
    std::vector<std::size_t> extents = shape.extents();
    extents.insert(extents.begin() + static_cast<std::ptrdiff_t>(*k), 1);
    return reshaped(std::move(values), extents);
}

graph squeezed(graph values, std::optional<axis> dropped) {
    const array_shape shape = shape_of(values);
    std::vector<std::size_t> extents = shape.extents();
    if (!dropped) {
        std::erase(extents, 1);
    } else if (const std::size_t k = dropped->in(shape); shape[k] == 1) {
        extents.erase(extents.begin() + static_cast<std::ptrdiff_t>(k));
    } else {
        fail<argument_error>("cannot squeeze axis {} of the shape {}, whose extent is not 1",
                             dropped->number(), shape.text());
    }
    return reshaped(std::move(values), extents);
}

graph diagonal_of(const graph& values, std::ptrdiff_t offset) {
    const array_shape shape = shape_of(values);
    if (shape.size() < 2)
        fail<argument_error>("a diagonal needs two axes, but the shape is {}", shape.text());
    index_map map = index_map::dense(shape);
    const map_axis columns = map.axes.back();
    map.axes.pop_back();
    const map_axis rows = map.axes.back();
    const std::size_t row = offset < 0 ? std::min(0 - static_cast<std::size_t>(offset), rows.extent) : 0;
    const std::size_t column = offset > 0 ? std::min(static_cast<std::size_t>(offset), columns.extent) : 0;
    map.first = rows.offset(row) + columns.offset(column);
    map.axes.back() = {std::min(rows.extent - row, columns.extent - column), rows.stride + 1};
    return mapped(values, map);
}

graph rolled(const graph& values, std::ptrdiff_t shift, std::optional<axis> along) {
    if (!along) return in_shape(rolled(flattened(values), shift, axis(0)), values->extent.shape);
    const array_shape shape = shape_of(values);
    index_map map = index_map::dense(shape);
    map_axis& turned = map.axes[along->in(shape)];
    if (map.size() == 0) return values;
    const auto extent = static_cast<std::ptrdiff_t>(turned.extent);
    const std::ptrdiff_t forward = shift % extent < 0 ? shift % extent + extent : shift % extent;
    turned = past_the_ends(turned, forward, turned.extent, pad_mode::wrap);
    return mapped(values, map);
}

graph padded(const graph& values, std::span<const padding> widths, pad_mode mode) {
    const array_shape shape = shape_of(values);
    const std::vector<padding> each = width_of_each_axis(shape, widths);
    const array_shape larger = padded_shape(shape, each);
    index_map map = index_map::dense(shape);
    for (std::size_t k = 0; k < shape.size(); ++k) {
        const std::size_t most = shape[k] == 0            ? 0
                                 : mode == pad_mode::edge ? SIZE_MAX
                                                          : shape[k] - (mode == pad_mode::reflect ? 1 : 0);
        if (const std::size_t width = std::max(each[k].before, each[k].after); width > most)
            fail<argument_error>("cannot pad axis {} of the shape {} by {} in this mode: the most is {}", k,
                                 shape.text(), width, most);
        map.axes[k] = past_the_ends(map.axes[k], each[k].before, larger[k], mode);
    }
    return mapped(values, map);
}

graph padded(const graph& values, std::span<const padding> widths, graph filler) {
    const array_shape shape = shape_of(values);
    const std::vector<padding> each = width_of_each_axis(shape, widths);
    const array_shape larger = padded_shape(shape, each);
    expr<bool> is_inside = expr_of<bool>(broadcast(graph_as<bool>(element_count(values) != 0), larger));
    if (element_count(values) == 0) { // It keeps the team.
        is_inside = is_inside && expr_of<std::int64_t>(
                                     reshaped(index_node(values->extent.home, larger.elements()), larger));
        return operation_node(operation::choose, values->type, graph_of(is_inside), filler, filler);
    }
    for (std::size_t k = 0; k < shape.size(); ++k) {
        if (larger[k] == shape[k]) continue;
        const auto along = expr_of<std::int64_t>(coordinates_along(larger, k));
        is_inside =
            is_inside && cast<std::uint64_t>(along) - std::uint64_t{each[k].before} < std::uint64_t{shape[k]};
    }
    return operation_node(operation::choose, values->type, graph_of(is_inside),
                          padded(values, widths, pad_mode::edge), std::move(filler));
}

} // namespace yoke::detail
