#include "python/call_arguments.hpp"

#include <algorithm>

namespace yoke::python {
namespace {

std::shared_ptr<detail::storage_ptr> snapshot_of(const ndarray& array) {
    return std::make_shared<detail::storage_ptr>(array.stored().elements);
}

} // namespace

call_arguments::call_arguments(const nb::list& given) {
    all_.reserve(given.size());
    for (const nb::handle each : given) add(each);
}

void call_arguments::add(nb::handle given) {
    if (given.is_none()) {
        all_.emplace_back(nullptr);
    } else if (PyFloat_Check(given.ptr())) {
        all_.emplace_back(nb::cast<double>(given));
    } else if (PyTuple_Check(given.ptr())) {
        const nb::object first = given[0];
        const ndarray& array = *nb::cast<const ndarray*>(first);
        const bool is_written = nb::cast<bool>(given[1]);
        arrays_.push_back({all_.size(), array, is_written});
        all_.emplace_back(nullptr);
        if (is_written && place_among_written(array) == written_.size()) written_.push_back(array);
    } else if (!PyLong_Check(given.ptr())) {
        all_.push_back(nb::cast<const argument&>(given));
    } else if (std::int64_t number = 0; nb::try_cast(given, number)) {
        all_.emplace_back(number);
    } else {
        all_.emplace_back(nb::cast<std::uint64_t>(given));
    }
}

/// Their number if it is not among them.
std::size_t call_arguments::place_among_written(const ndarray& array) const {
    const auto found =
        std::ranges::find_if(written_, [&](const ndarray& each) { return each.is_same_view(array); });
    return static_cast<std::size_t>(found - written_.begin());
}

bool call_arguments::has_host_data() const {
    return std::ranges::any_of(all_, [](const argument& each) {
        const detail::argument_request& use = each.request();
        return use.is_plain && !use.data.array && !use.data.lent;
    });
}

bool call_arguments::has_lent_data() const {
    return std::ranges::any_of(all_,
                               [](const argument& each) { return each.request().data.lent != nullptr; });
}

void call_arguments::give(const array_use& use, std::shared_ptr<detail::storage_ptr> values) {
    const dtype type = use.array.type();
    const untyped_span elements{nullptr, use.array.size(), {device_type(real_type(type)), size_of(type)}};
    all_[use.index] = argument(detail::argument_request{.role = use.is_written ? detail::argument_role::inout
                                                                               : detail::argument_role::in,
                                                        .data = {elements, nullptr, std::move(values)},
                                                        .is_plain = true});
}

void call_arguments::change(const launcher& launch) {
    for (const array_use& use : arrays_)
        if (place_among_written(use.array) == written_.size()) give(use, snapshot_of(use.array));
    ndarray::change_in_place(written_, [&](std::span<detail::storage_ptr* const> targets) {
        for (const array_use& use : arrays_)
            if (const std::size_t place = place_among_written(use.array); place < written_.size())
                give(use, {detail::storage_ptr(), targets[place]});
        launch(all_);
    });
}

void call_arguments::inspect(const launcher& look) {
    std::vector<std::shared_ptr<detail::storage_ptr>> targets;
    std::ranges::transform(written_, std::back_inserter(targets), snapshot_of);
    for (const array_use& use : arrays_) {
        const std::size_t place = place_among_written(use.array);
        give(use, place < targets.size() ? targets[place] : snapshot_of(use.array));
    }
    look(all_);
}

} // namespace yoke::python
