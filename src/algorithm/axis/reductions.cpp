#include "algorithm/axis/axis_places.hpp"
#include "algorithm/axis/fold_lines.hpp"
#include "algorithm/reduce/vectors.hpp"
#include "array/assignment.hpp"
#include "array/operation_text.hpp"
#include "array/scalar.hpp"
#include "array/views.hpp"
#include "base/fail.hpp"
#include "yoke/algorithm/along_axes.hpp"

#include <cmath>
#include <list>
#include <mutex>
#include <numeric>

namespace yoke::detail {
namespace {

/// Which axes of a shape are reduced.
class chosen_axes {
public:
    chosen_axes(array_shape shape, const axis_list& along)
        : shape_(std::move(shape)), is_chosen_(shape_.size()) {
        for (const std::size_t k : axis_places(shape_, along)) {
            is_chosen_[k] = true;
            length_ *= shape_[k];
        }
    }

    /// The elements that make one result.
    std::size_t length() const { return length_; }

    void require_longer_than(std::size_t least, const char* what) const {
        if (length_ <= least)
            fail<argument_error>(
                "{} along these axes of the shape {} needs more than {} elements in each line, but has {}",
                what, shape_.text(), least, length_);
    }

    array_shape result(reduced_axes kept) const {
        std::vector<std::size_t> extents;
        for (std::size_t k = 0; k < shape_.size(); ++k)
            if (!is_chosen_[k] || kept == keep_axes) extents.push_back(is_chosen_[k] ? 1 : shape_[k]);
        return extents;
    }

    /// One for each run of neighbouring chosen axes, the last first, and at least one.
    std::vector<line_extents> stages() const {
        std::vector<line_extents> all;
        std::size_t inner = 1;
        for (std::size_t k = shape_.size(); k-- > 0;) {
            if (!is_chosen_[k]) {
                inner *= shape_[k];
                continue;
            }
            if (k + 1 == shape_.size() || !is_chosen_[k + 1]) all.push_back({1, 1, inner});
            all.back().length *= shape_[k];
            all.back().outer =
                std::accumulate(shape_.begin(), shape_.begin() + static_cast<std::ptrdiff_t>(k),
                                std::size_t{1}, std::multiplies());
        }
        return all.empty() ? std::vector<line_extents>{{1, 1, inner}} : all;
    }

private:
    array_shape shape_;
    std::vector<bool> is_chosen_;
    std::size_t length_ = 1;
};

/// A number, or a vector with that number in each component.
graph scalar_of_type(long double value, data_type type) {
    if (type.compound == nullptr) return number_node(value, type);
    std::string bytes;
    for (const compound_type::member& each : type.compound->members)
        bytes += number_node(value, each.type)->scalar;
    return scalar_node(type, bytes.data());
}

graph arithmetic(operation op, graph a, graph b) {
    const data_type type = a->type;
    return type.compound != nullptr ? by_component(op, a, b)
                                    : operation_node(op, type, std::move(a), std::move(b));
}

line_operator new_operator(reduction kind, data_type type) {
    if (kind == reduction::sum || kind == reduction::product) {
        const operation op = kind == reduction::sum ? operation::add : operation::multiply;
        return {[op](graph a, graph b) { return arithmetic(op, std::move(a), std::move(b)); },
                scalar_of_type(kind == reduction::sum ? 0 : 1, type)};
    }
    const bool is_min = kind == reduction::min;
    const char* const name = is_floating(type) ? (is_min ? "fmin" : "fmax") : (is_min ? "min" : "max");
    return {[=](graph a, graph b) {
                return function_node(operation::call, name, type, std::move(a), std::move(b));
            },
            number_node(is_floating(type) ? std::nanl("")
                        : is_min          ? HUGE_VALL
                                          : -HUGE_VALL,
                        type)};
}

/// Making one costs as much as the rest of the way to the launch.
const line_operator& operator_for(reduction kind, data_type type) {
    struct known_operator {
        known_operator(reduction own_kind, data_type type) : kind(own_kind), made(new_operator(kind, type)) {}
        reduction kind;
        line_operator made;
    };
    static std::mutex mutex;
    static auto& known = *new std::list<known_operator>; // arrays may outlive static objects
    const std::lock_guard lock(mutex);
    for (const known_operator& each : known)
        if (each.kind == kind && each.made.identity->type == type) return each.made;
    return known.emplace_back(kind, type).made;
}

graph folded(reduction kind, graph values, const chosen_axes& chosen, reduced_axes kept) {
    const data_type type = values->type;
    const line_operator& operation = operator_for(kind, type);
    for (const line_extents stage : chosen.stages())
        values = array_node(fold_lines(std::move(values), stage, operation), type);
    return in_shape(std::move(values), shared(chosen.result(kept)));
}

graph divided(graph totals, std::size_t count) {
    graph divisor = scalar_of_type(static_cast<long double>(count), totals->type);
    return arithmetic(operation::divide, std::move(totals), std::move(divisor));
}

/// An expression is stored first, as two kernels might round it differently, and the second find no extreme.
graph first_extreme(reduction kind, graph values, axis along, reduced_axes kept) {
    const array_shape shape = shape_of(values);
    const data_type type = values->type;
    const chosen_axes chosen(shape, along);
    if (values->op != operation::array) values = array_node(evaluate_in_shape(std::move(values)), type);
    const graph extremes = folded(kind, values, chosen, keep_axes);
    const graph is_passed_over = operation_node(operation::bit_and, scalar_of<bool>,
                                                comparison_node(operation::not_equal, values, extremes),
                                                comparison_node(operation::equal, extremes, extremes));
    return folded(reduction::min,
                  operation_node(operation::choose, scalar_type::i64, is_passed_over,
                                 number_node(HUGE_VALL, scalar_type::i64),
                                 coordinates_along(shape, along.in(shape))),
                  chosen, kept);
}

} // namespace

std::vector<std::size_t> axis_places(const array_shape& shape, const axis_list& along) {
    std::vector<std::size_t> all;
    for (const axis each : along.axes) {
        const std::size_t k = each.in(shape);
        if (std::ranges::count(all, k) != 0)
            fail<argument_error>("axis {} of the shape {} is named twice", k, shape.text());
        all.push_back(k);
    }
    return all;
}

untyped_array reduce_along(reduction kind, graph values, const axis_list& along, reduced_axes kept) {
    const chosen_axes chosen(shape_of(values), along);
    if (kind != reduction::sum && kind != reduction::product) chosen.require_longer_than(0, "an extreme");
    if (kind != reduction::argmin && kind != reduction::argmax)
        return evaluate_in_shape(folded(kind, std::move(values), chosen, kept));
    return evaluate_in_shape(first_extreme(kind == reduction::argmin ? reduction::min : reduction::max,
                                           std::move(values), along.axes.front(), kept));
}

untyped_array mean_along(graph values, const axis_list& along, reduced_axes kept) {
    const chosen_axes chosen(shape_of(values), along);
    chosen.require_longer_than(0, "a mean");
    return evaluate_in_shape(
        divided(folded(reduction::sum, std::move(values), chosen, kept), chosen.length()));
}

untyped_array variance_along(const graph& values, const axis_list& along, std::size_t correction,
                             reduced_axes kept) {
    require_count("the correction of variance", correction);
    const chosen_axes chosen(shape_of(values), along);
    chosen.require_longer_than(correction, "a variance");
    const graph deviations = arithmetic(operation::subtract, values,
                                        array_node(mean_along(values, along, keep_axes), values->type));
    return evaluate_in_shape(
        divided(folded(reduction::sum, arithmetic(operation::multiply, deviations, deviations), chosen, kept),
                chosen.length() - correction));
}

} // namespace yoke::detail
