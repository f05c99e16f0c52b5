#include "dynamic/indexing.hpp"

#include "base/fail.hpp"
#include "dynamic/elementwise.hpp"
#include "dynamic/keys.hpp"
#include "yoke/algorithm/select.hpp"

namespace yoke::dynamic {
using namespace detail;
namespace {

graph values_for(const ndarray& target, const operand& values, const array_shape& shape) {
    if (values.array == nullptr) return scalar_as(values.number, target.type());
    require_one_team(target.home(), values.array->home());
    return fitted_to(values.array->values_as(target.type(), reading::mapped), shape);
}

/// `x[mask] = one value` needs no count of the mask.
void assign_where(const ndarray& view, const ndarray& mask, const operand& value) {
    std::vector<std::size_t> extents = mask.shape().extents();
    extents.resize(view.axes(), 1);
    const auto merged = [&] {
        const reading how = mask.size() == view.size() ? reading::at_once : reading::mapped;
        graph conditions = detail::reshaped(mask.values(how), extents);
        return operation_node(operation::choose, device_type(view.type()), std::move(conditions),
                              values_for(view, value, {}), view.values());
    };
    view.assign(merged, &mask);
}

} // namespace

ndarray indexed(const ndarray& source, std::span<const key_item> key) {
    resolved_key resolved(source, key);
    if (resolved.arrays.empty()) {
        const bool is_element = resolved.places.axes.empty() && !resolved.has_ellipsis;
        const ndarray view = source.view_at(std::move(resolved.places));
        return is_element ? view.copy().as_result() : view;
    }
    const scoped_team here(source.home());
    const ndarray& first = *resolved.arrays.front().values;
    if (resolved.is_leading_mask() && first.axes() != 0 && first.shape() == resolved.places.shape()) {
        graph values = flattened(source.view_at(resolved.places).cheap_input(source.type()));
        return {
            source.home(), source.type(),
            untyped_array(select_elements(std::move(values), flattened(first.cheap_input(dtype::bool_))))};
    }
    const named_elements named(resolved);
    if (named.shape().elements() == 0)
        return ndarray::filled(source.home(), source.type(), named.shape(), {});
    return ndarray(source.home(), source.type(),
                   detail::reshaped(source.looked_up(named.positions()), named.shape()))
        .as_result();
}

void assign_indexed(const ndarray& target, std::span<const key_item> key, const operand& values) {
    resolved_key resolved(target, key);
    if (resolved.arrays.empty()) {
        const ndarray view = target.as_target().view_at(std::move(resolved.places));
        if (values.array != nullptr && view.is_same_view(*values.array)) return; // as after x[a:b] += y
        const bool is_repeated = values.array != nullptr && values.array->size() < view.size();
        return view.assign(
            [&] { return values.values_as(view.type(), is_repeated ? reading::mapped : reading::at_once); },
            values.array);
    }
    const bool is_one_value =
        values.array == nullptr || (values.array->size() == 1 && values.array->axes() < 2);
    const ndarray& first = *resolved.arrays.front().values;
    if (resolved.is_leading_mask() && is_one_value && first.size() != 0)
        return assign_where(target.as_target().view_at(resolved.places), first, values);

    const scoped_team here(target.home());
    const named_elements named(resolved);
    const graph given = flattened(values_for(target, values, named.shape()));
    if (named.shape().elements() != 0)
        target.scatter(named.positions(), given, is_one_value ? nullptr : named.last_mentions(target.home()));
}

void add_indexed(const ndarray& target, std::span<const key_item> key, const operand& values) {
    const std::array both{operand{&target}, values};
    if (const dtype type = common_type(both); kind_of(type) > kind_of(target.type()))
        fail<type_error>("an array of {} cannot take sums of {}; use astype", name_of(target.type()),
                         name_of(type));
    // The positions count in row-major order, as the elements lie that `change_in_place` gives.
    const resolved_key resolved(ndarray::filled(target.home(), target.type(), target.shape(), {}), key);
    if (resolved.arrays.empty())
        return apply_in_place(function_named("add"),
                              target.as_target().view_at(resolved_key(target, key).places), values);
    const scoped_team here(target.home());
    const named_elements named(resolved);
    const graph given = flattened(values_for(target, values, named.shape()));
    if (named.shape().elements() == 0) return;
    const graph positions = named.positions();
    ndarray::change_in_place({&target, 1}, [&](std::span<storage_ptr* const> elements) {
        scatter_add_elements(given, positions, is_mask(target) ? operand_values::truths : operand_values::any,
                             *elements.front());
    });
}

ndarray taken(const ndarray& source, const ndarray& positions) {
    require_one_team(source.home(), positions.home());
    if (positions.size() == 0) return ndarray::filled(source.home(), source.type(), positions.shape(), {});
    if (source.size() == 0) fail<index_error>("nothing can be taken from an array with no elements");
    const graph places = positions.values_as(dtype::int64);
    return {source.home(), source.type(),
            looked_up(array_node(source.stored().elements, device_type(source.type())), places)};
}

} // namespace yoke::dynamic
