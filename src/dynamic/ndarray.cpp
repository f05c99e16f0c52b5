// The members of ndarray that make, read and write elements.
#include "dynamic/ndarray.hpp"

#include "array/assignment.hpp"
#include "array/views.hpp"
#include "base/fail.hpp"
#include "data/storage.hpp"
#include "dynamic/lazy_values.hpp"
#include "team/member_names.hpp"
#include "yoke/algorithm/move.hpp"
#include "yoke/array/stored_bools.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace yoke::dynamic {
using namespace detail;

ndarray::ndarray(const team& home, dtype type, graph values)
    : shape_(values->extent.shape), size_(element_count(values)), type_(type) {
    contents_ = contents::of(home, std::move(values));
}

ndarray::ndarray(const team& home, dtype type, untyped_array values)
    : shape_(std::move(values.shape)), size_(array_size(values.elements.get())), type_(type) {
    contents_ = contents::of(home, values.elements
                                       ? std::move(values.elements)
                                       : std::make_shared<storage>(home, device_type(type), array_layout()));
}

ndarray ndarray::from_host(const team& home, dtype type, const array_shape& shape, const void* from) {
    const std::size_t size = shape.elements();
    std::vector<unsigned char> truths;
    if (const std::span bytes(static_cast<const unsigned char*>(from), size);
        type == dtype::bool_ && std::reduce(bytes.begin(), bytes.end(), 0, std::bit_or()) > 1) {
        truths.assign(bytes.begin(), bytes.end());
        settle_bools(truths.data(), size, 1, {0});
        from = truths.data();
    }
    if (shape.empty()) return {home, type, broadcast(scalar_node(device_type(type), from), shape)};
    return {home, type, untyped_array(array_from_host(home, device_type(type), from, size), shared(shape))};
}

ndarray ndarray::filled(const team& home, dtype type, const array_shape& shape, const host_number& value) {
    return {home, type, broadcast(scalar_as(value, type), shape)};
}

ndarray ndarray::as_result() && {
    is_scalar_ = axes() == 0;
    return std::move(*this);
}

ndarray ndarray::as_target() const {
    ndarray same = *this;
    same.is_scalar_ = false;
    return same;
}

graph ndarray::values(reading how) const {
    graph all =
        places_ ? mapped(contents_->read(reading::mapped, nullptr), *places_) : contents_->read(how, shape_);
    return part_ ? component_node(std::move(all), *part_) : all;
}

graph ndarray::values_as(dtype type, reading how) const {
    return converted(values(how), type_, type);
}

graph ndarray::input(dtype type) const {
    graph own = values(reading::at_once);
    const expression_node* const passing = own.get();
    return converted(with_shared_parts_stored(std::move(own), home(), passing), type_, type);
}

graph ndarray::cheap_input(dtype type) const {
    expect_reuse();
    return input(type);
}

void ndarray::expect_reuse() const {
    const auto is_costly = [](const graph& lazy) { return lazy && cost_of(*lazy) >= high_cost; };
    if (is_costly(contents_->lazy())) compute();
}

untyped_array ndarray::stored() const {
    storage_ptr all = compute();
    return untyped_array(is_whole() ? std::move(all) : evaluate(values(), {size_, home()}), shape_);
}

bool ndarray::is_known() const {
    const graph lazy = contents_->lazy();
    return lazy && lazy->op == operation::scalar && lazy->extent.size == 1;
}

void ndarray::copy_to_host(void* to) const {
    if (size_ == 0) return;
    const auto is_at_hand = [](const graph& each) {
        return each->op == operation::scalar || each->is_plain_array() ||
               (each->op == operation::array && each->extent.size == 1);
    };
    if (const graph lazy = contents_->lazy(); lazy && !is_at_hand(lazy)) compute();
    const graph own = values();
    if (own->op == operation::scalar) {
        const std::size_t all = size_ * own->scalar.size();
        for (std::size_t done = own->scalar.copy(static_cast<char*>(to), all); done < all; done *= 2)
            std::memcpy(static_cast<char*>(to) + done, to, std::min(done, all - done));
    } else if (is_at_hand(own)) {
        read_elements(own->view.values.get(), own->view.position(0), size_, to);
    } else {
        read_elements(evaluate(own, {size_, home()}).get(), 0, size_, to);
    }
}

ndarray ndarray::converted_to(dtype type) const {
    return {home(), type, values_as(type)};
}

ndarray ndarray::moved_to(const team& other) const {
    if (const graph own = values(); size_ == 0 || own->extent.home == nullptr) return {other, type_, own};
    return {other, type_, array_on(other, array_node(stored(), device_type(type_)))};
}

graph ndarray::looked_up(const graph& positions) const {
    const graph found =
        detail::looked_up(array_node(compute(), device_type(whole_numbers().type_)), positions);
    return part_ ? component_node(found, *part_) : found;
}

void ndarray::require_writable() const {
    if (is_read_only_)
        fail<argument_error>("a broadcast array cannot be written, as its elements repeat; write to a copy");
}

graph ndarray::with_part(const graph& numbers, graph part) const {
    std::array parts{component_node(numbers, 0), component_node(numbers, 1)};
    parts.at(part_.value_or(0)) = std::move(part);
    return compose_node(numbers->type, parts);
}

void ndarray::assign(const std::function<graph()>& make_values, const ndarray* source) const {
    require_writable();
    if (source != nullptr) require_one_team(home(), source->home());
    const auto turn = contents_->turn_to_write();
    const auto ready_values = [&] {
        graph given = make_values();
        if (given->extent.size != size_ || given->extent.shape != shape_)
            given = in_shape(fitted_to(std::move(given), shape()), shape_);
        if (part_) given = with_part(whole_numbers().values(), std::move(given));
        if (contents_->lazy() || cost_of(*given) < high_cost) return given;
        const expression_node* const passing = source != nullptr ? source->contents_->lazy().get() : nullptr;
        return with_shared_parts_stored(std::move(given), home(), passing);
    };
    if (size_ == 0)
        ready_values();
    else if (places_)
        contents_->write(*places_, ready_values);
    else
        contents_->replace(ready_values());
}

void ndarray::scatter(const graph& positions, const graph& values, const graph& conditions) const {
    require_writable();
    const auto turn = contents_->turn_to_write();
    const graph numbers = part_ ? with_part(whole_numbers().looked_up(positions), values) : values;
    contents* const target = contents_.get();
    contents::change_together({&target, 1}, [&](std::span<storage_ptr* const> all) {
        scatter_elements(numbers, positions, conditions, *all.front());
    });
}

void ndarray::change_in_place(std::span<const ndarray> targets,
                              const std::function<void(std::span<storage_ptr* const>)>& change) {
    std::vector<ndarray> wholes;
    std::vector<contents*> all;
    for (const ndarray& each : targets) {
        each.require_writable();
        wholes.push_back(each.is_whole() ? each : each.copy());
        all.push_back(wholes.back().contents_.get());
    }
    contents::change_together(all, [&](std::span<storage_ptr* const> elements) {
        change(elements);
        for (std::size_t k = 0; k < targets.size(); ++k) // a kernel may have written any byte for true
            if (targets[k].type_ == dtype::bool_ && targets[k].size_ != 0) {
                graph truths = truth_node(array_node(*elements[k], scalar_of<bool>), {0});
                assign_array(*elements[k], std::move(truths));
            }
    });
    for (std::size_t k = 0; k < targets.size(); ++k)
        if (!targets[k].is_whole()) targets[k].assign([&] { return wholes[k].values(); }, nullptr);
}

dtype common_type(std::span<const operand> operands) {
    std::optional<dtype> type;
    for (const operand& each : operands)
        if (each.array != nullptr) type = promoted(type.value_or(each.array->type()), each.array->type());
    for (const operand& each : operands)
        if (each.array == nullptr) type = type ? promoted(*type, each.number) : each.number.type;
    if (!type) fail<argument_error>("at least one array or type is needed");
    return *type;
}

void require_one_team(const team& a, const team& b) {
    if (a == b || std::ranges::equal(a, b)) return;
    fail<argument_error>("the arrays are on different teams: ({}) and ({}); move one with to_device",
                         list_members(a), list_members(b));
}

graph fitted_to(graph values, const array_shape& shape) {
    if (!values->extent.size) return broadcast(std::move(values), shape);
    std::vector<std::size_t> extents = shape_of(values).extents();
    if (extents.size() <= shape.size()) return broadcast(std::move(values), shape);
    while (extents.size() > shape.size() && extents.front() == 1) extents.erase(extents.begin());
    return broadcast(detail::reshaped(std::move(values), extents), shape);
}

} // namespace yoke::dynamic
