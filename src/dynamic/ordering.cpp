// Sorts, searches and counts.
#include "array/scalar.hpp"
#include "base/fail.hpp"
#include "dynamic/algorithms.hpp"
#include "yoke/algorithm/along_axes.hpp"
#include "yoke/algorithm/histogram.hpp"
#include "yoke/algorithm/search.hpp"
#include "yoke/array/bit_cast.hpp"

namespace yoke::dynamic {
using namespace detail;
namespace {

/// Keys of one type for all, so that one search serves.
expr<std::int64_t> wide_keys(graph values, dtype type) {
    graph keys =
        converted_node(order_keys(std::move(values), type, nan_place::last, zeros::tied), scalar_type::i64);
    if (type == dtype::uint64)
        keys = operation_node(operation::bit_xor, scalar_type::i64, keys,
                              number_node(-HUGE_VALL, scalar_type::i64));
    return expr_of<std::int64_t>(std::move(keys));
}

} // namespace

graph order_keys(graph values, dtype type, nan_place nans, zeros signs) {
    if (!is_inexact(type)) return values;
    const scalar_type bits = type == dtype::float32 ? scalar_type::i32 : scalar_type::i64;
    const graph own = bit_cast_node(values, bits);
    graph of_negative = signs == zeros::tied
                            ? operation_node(operation::subtract, bits, number_node(-HUGE_VALL, bits), own)
                            : operation_node(operation::bit_xor, bits, own, number_node(HUGE_VALL, bits));
    graph keys =
        operation_node(operation::choose, bits, comparison_node(operation::less, own, number_node(0, bits)),
                       std::move(of_negative), own);
    return operation_node(operation::choose, bits, comparison_node(operation::equal, values, values),
                          std::move(keys),
                          number_node(nans == nan_place::last ? HUGE_VALL : -HUGE_VALL, bits));
}

void require_ordered(std::string_view what, dtype type) {
    if (is_complex(type))
        fail<type_error>("{} does not take {} elements, which have no order; use real() or abs()", what,
                         name_of(type));
}

void require_paired(const ndarray& keys, const ndarray& values) {
    require_ordered("a function by key", keys.type());
    require_one_team(keys.home(), values.home());
    if (keys.axes() != 1 || keys.shape() != values.shape())
        fail<argument_error>("keys and values must have one axis and one size, but have the shapes {} and {}",
                             keys.shape().text(), values.shape().text());
}

ndarray sorted(const ndarray& values, std::size_t along, bool is_descending) {
    require_ordered("sort", values.type());
    if (values.size() == 0 || values.shape()[along] == 1) return values.copy();
    const scoped_team here(values.home());
    return {
        values.home(), values.type(),
        sorted_along(values.cheap_input(values.type()), axis(along), is_descending ? descending : ascending)};
}

ndarray sorting_order(const ndarray& values, std::size_t along, bool is_descending) {
    require_ordered("argsort", values.type());
    if (values.size() == 0 || values.shape()[along] == 1)
        return ndarray::filled(values.home(), dtype::int64, values.shape(), {});
    const scoped_team here(values.home());
    return {
        values.home(), dtype::int64,
        order_along(values.cheap_input(values.type()), axis(along), is_descending ? descending : ascending)};
}

array_pair sorted_by_key(const ndarray& keys, const ndarray& values, bool is_descending) {
    require_paired(keys, values);
    untyped_array own_keys = keys.stored();
    untyped_array own_values = values.stored();
    sort_arrays(own_keys.elements, &own_values.elements, is_descending ? descending : ascending);
    return {{keys.home(), keys.type(), std::move(own_keys)},
            {values.home(), values.type(), std::move(own_values)}};
}

ndarray places_among(const ndarray& table, const operand& wanted, bool counts_equal) {
    const std::array both{operand{&table}, wanted};
    const dtype type = common_type(both);
    require_ordered("searchsorted", type);
    if (table.axes() != 1)
        fail<argument_error>("searchsorted looks in an array with one axis, but got the shape {}",
                             table.shape().text());
    const array_shape shape = wanted.array != nullptr ? wanted.array->shape() : array_shape();
    if (wanted.array != nullptr) require_one_team(table.home(), wanted.array->home());
    if (table.size() == 0) return ndarray::filled(table.home(), dtype::int64, shape, {});
    const scoped_team here(table.home());
    const expr<std::int64_t> keys = wide_keys(table.input(type), type);
    const expr<std::int64_t> sought =
        wide_keys(flattened(broadcast(wanted.values_as(type, reading::fused), shape)), type);
    const expr<std::int64_t> places = counts_equal ? upper_bound(keys, sought) : lower_bound(keys, sought);
    return ndarray(table.home(), dtype::int64, detail::reshaped(graph_of(places), shape)).as_result();
}

ndarray bin_counts(const ndarray& values, std::size_t bins) {
    if (is_inexact(values.type()))
        fail<type_error>("bincount takes integers, but got {}; use histogram", name_of(values.type()));
    const scoped_team here(values.home());
    const graph counts = graph_of(count_in_bins(flattened(values.input(values.type())), bins));
    return {values.home(), dtype::int64, converted_node(counts, scalar_type::i64)};
}

} // namespace yoke::dynamic
