// Reductions and scans.
#include "array/assignment.hpp"
#include "array/scalar.hpp"
#include "base/fail.hpp"
#include "dynamic/algorithms.hpp"
#include "dynamic/elementwise.hpp"
#include "yoke/algorithm/along_axes.hpp"
#include "yoke/array/bit_cast.hpp"

#include <algorithm>

namespace yoke::dynamic {
using namespace detail;
namespace {

dtype total_type(dtype type) {
    if (is_inexact(type)) return type;
    return kind_of(type) == dtype_kind::unsigned_integer ? dtype::uint64 : dtype::int64;
}

graph operator_of(std::string_view name, dtype type) {
    if (name != "add" && name != "multiply" && name != "minimum" && name != "maximum")
        fail<argument_error>("the operation is '{}', but must be 'add', 'multiply', 'minimum' or 'maximum'",
                             name);
    return called(name, type, parameter_node(device_type(type), "op_a"),
                  parameter_node(device_type(type), "op_b"));
}

dtype folded_type(std::string_view name, dtype type) {
    return name == "add" || name == "multiply" ? total_type(type) : type;
}

/// One reduction of one shape.
struct folding {
    const axis_numbers& along;
    array_shape shape;
    array_shape result;
    std::size_t length = 1;

    folding(array_shape given, const axis_numbers& axes, bool kept) : along(axes), shape(std::move(given)) {
        std::vector<std::size_t> extents;
        for (std::size_t k = 0; k < shape.size(); ++k) {
            const bool is_chosen = std::ranges::count(along, k) != 0;
            if (is_chosen) length *= shape[k];
            if (!is_chosen || kept) extents.push_back(is_chosen ? 1 : shape[k]);
        }
        result = extents;
    }

    graph constant(long double value, dtype type) const { return broadcast(scalar_as(value, type), result); }

    /// For sums and products, the values are floating or have 64 bits.
    graph fold(reduction kind, graph values) const {
        const bool is_position = kind == reduction::argmin || kind == reduction::argmax;
        const data_type type = is_position ? data_type(scalar_type::i64) : values->type;
        if (length == 1)
            return is_position ? constant(0, dtype::int64) : detail::reshaped(std::move(values), result);
        if (result.elements() == 1) {
            std::array<std::uint64_t, 2> bytes{};
            reduce(kind, flattened(std::move(values)), bytes.data());
            return broadcast(scalar_node(type, bytes.data()), result);
        }
        const std::vector<axis> axes(along.begin(), along.end());
        return detail::reshaped(array_node(reduce_along(kind, std::move(values), axes, drop_axes), type),
                                result);
    }

    /// The last element of a scan, since only that takes an operator along an axis.
    graph complex_product(graph values, dtype type) const {
        if (result.elements() == 1) return fold(reduction::complex_product, std::move(values));
        for (const std::size_t k : along) {
            std::vector<subscript> last(k, every);
            last.push_back(slice(-1, {}));
            const untyped_array all = scan_along(values, axis(k), operator_of("multiply", type), nullptr);
            values = subscripted(array_node(all, device_type(type)), last);
        }
        return detail::reshaped(std::move(values), result);
    }
};

graph total_of(const folding& lines, reduction kind, const ndarray& values, dtype wanted) {
    if (values.size() == 0) return lines.constant(kind == reduction::product ? 1 : 0, wanted);
    const dtype wide = total_type(wanted);
    graph terms = converted(values.input(wanted), wanted, wide);
    if (kind == reduction::product && is_complex(wide)) return lines.complex_product(std::move(terms), wide);
    return converted(lines.fold(kind, std::move(terms)), wide, wanted);
}

/// The library's extremes pass over NaNs, so they are given integers among which a NaN is the extreme.
graph extreme_of(const folding& lines, reduction kind, const ndarray& values) {
    const dtype type = values.type();
    const bool is_position = kind == reduction::argmin || kind == reduction::argmax;
    const nan_place nans =
        kind == reduction::min || kind == reduction::argmin ? nan_place::first : nan_place::last;
    graph keys = lines.fold(
        kind, order_keys(values.input(type), type, nans, is_position ? zeros::tied : zeros::apart));
    if (is_position || !is_inexact(type)) return keys;
    const scalar_type bits = keys->type;
    if (keys->op == operation::scalar) { // on the host already
        const auto key = static_cast<std::int64_t>(*lone_number(*scalar_node(bits, keys->scalar.data())));
        const std::int64_t own = key >= 0 ? key : key ^ (type == dtype::float32 ? INT32_MAX : INT64_MAX);
        return broadcast(scalar_node(device_type(type), number_node(own, bits)->scalar.data()), lines.result);
    }
    graph flipped_back = operation_node(operation::bit_xor, bits, keys, number_node(HUGE_VALL, bits));
    return bit_cast_node(operation_node(operation::choose, bits,
                                        comparison_node(operation::less, keys, number_node(0, bits)),
                                        std::move(flipped_back), keys),
                         device_type(type));
}

} // namespace

ndarray reduced(std::string_view kind, const ndarray& values, const axis_numbers& along, bool kept,
                std::optional<dtype> type) {
    const folding lines(values.shape(), along, kept);
    const scoped_team here(values.home());
    const auto result = [&](dtype own, graph made) {
        return ndarray(values.home(), own, std::move(made)).as_result();
    };
    if (kind == "any" || kind == "all") {
        const bool of_none = kind == "all";
        return result(dtype::bool_, values.size() == 0 ? lines.constant(of_none ? 1 : 0, dtype::bool_)
                                                       : lines.fold(of_none ? reduction::min : reduction::max,
                                                                    values.input(dtype::bool_)));
    }
    if (kind == "sum" || kind == "prod") {
        const dtype wanted = type.value_or(total_type(values.type()));
        return result(wanted,
                      total_of(lines, kind == "sum" ? reduction::sum : reduction::product, values, wanted));
    }
    require_ordered(kind, values.type());
    if (lines.length == 0)
        fail<argument_error>("{} of no elements has no value; the shape is {}", kind, lines.shape.text());
    const bool is_position = kind.starts_with("arg");
    const dtype own = is_position ? dtype::int64 : values.type();
    if (values.size() == 0) return result(own, lines.constant(0, own));
    const reduction least = is_position ? reduction::argmin : reduction::min;
    const reduction greatest = is_position ? reduction::argmax : reduction::max;
    return result(own, extreme_of(lines, kind.ends_with("min") ? least : greatest, values));
}

ndarray scanned(std::string_view name, const ndarray& values, std::size_t along, std::optional<dtype> type) {
    const dtype wanted = type.value_or(folded_type(name, values.type()));
    const dtype wide = size_of(wanted) < 4 ? folded_type(name, wanted) : wanted;
    graph operation = operator_of(name, wide);
    if (values.size() == 0 || values.shape()[along] == 1) return values.converted_to(wanted);
    const scoped_team here(values.home());
    graph terms = converted(values.cheap_input(wanted), wanted, wide);
    const bool is_plain_sum = name == "add" && !is_complex(wide) && values.shape()[along] == values.size();
    const ndarray all(values.home(), wide,
                      is_plain_sum
                          ? untyped_array(prefix_sums(flattened(terms), nullptr), shared(values.shape()))
                          : scan_along(terms, axis(along), std::move(operation), nullptr));
    return wide == wanted ? all : all.converted_to(wanted);
}

ndarray scanned_by_key(std::string_view name, const ndarray& keys, const ndarray& values) {
    require_paired(keys, values);
    const dtype type = folded_type(name, values.type());
    const scoped_team here(values.home());
    return {values.home(), type,
            untyped_array(scan_runs(keys.cheap_input(keys.type()), values.cheap_input(type),
                                    operator_of(name, type), nullptr))};
}

array_pair reduced_by_key(std::string_view name, const ndarray& keys, const ndarray& values) {
    require_paired(keys, values);
    const dtype type = folded_type(name, values.type());
    const scoped_team here(values.home());
    auto [first_keys, totals] =
        reduce_runs(keys.cheap_input(keys.type()), values.cheap_input(type), operator_of(name, type));
    return {{keys.home(), keys.type(), untyped_array(std::move(first_keys))},
            {values.home(), type, untyped_array(std::move(totals))}};
}

} // namespace yoke::dynamic
