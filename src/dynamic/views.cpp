// The members of ndarray that make views.
#include "array/subscripts.hpp"
#include "dynamic/ndarray.hpp"
#include "yoke/array/untyped_views.hpp"

namespace yoke::dynamic {
using namespace detail;
namespace {

/// The same positions by axes of these extents, if each lies within one axis of the simplified map.
std::optional<index_map> with_extents(const index_map& places, const array_shape& shape) {
    index_map merged = simplified(places);
    index_map result{merged.first, std::vector<map_axis>(shape.size())};
    for (std::size_t k = shape.size(); k-- > 0;) {
        if (merged.axes.back().extent == 1 && merged.axes.size() > 1) merged.axes.pop_back();
        map_axis& rest = merged.axes.back();
        if (rest.extent % shape[k] != 0) return std::nullopt;
        result.axes[k] = {shape[k], rest.stride};
        rest = {rest.extent / shape[k], rest.stride * static_cast<std::ptrdiff_t>(shape[k])};
    }
    return result;
}

} // namespace

index_map ndarray::places() const {
    return places_ ? *places_ : index_map::dense(shape());
}

bool ndarray::is_same_view(const ndarray& other) const {
    return contents_ == other.contents_ && part_ == other.part_ && !is_read_only_ &&
           places() == other.places();
}

ndarray ndarray::view_at(index_map places) const {
    ndarray view = is_scalar_ ? copy() : *this;
    const array_shape extents = places.shape();
    view.size_ = extents.elements();
    if (extents != shape()) view.shape_ = shared(extents);
    const bool is_all = !places_ && view.size_ == size_ && simplified(places) == index_map{0, {{size_, 1}}};
    view.places_ = is_all ? nullptr : std::make_shared<const index_map>(std::move(places));
    return view;
}

std::optional<ndarray> ndarray::reshaped(const array_shape& shape) const {
    const array_shape wanted =
        shape_of(detail::reshaped(in_shape(index_node(nullptr, size_), shape_), shape));
    std::optional<index_map> map = size_ == 0 ? index_map::dense(wanted) : with_extents(places(), wanted);
    return map ? std::optional(view_at(std::move(*map))) : std::nullopt;
}

ndarray ndarray::permuted(std::span<const std::ptrdiff_t> order) const {
    return view_at(detail::permuted(places(), order));
}

ndarray ndarray::broadcast_to(const array_shape& shape) const {
    broadcast(in_shape(index_node(nullptr, size_), shape_), shape); // which throws if they do not fit
    index_map map = places();
    map.axes.insert(map.axes.begin(), shape.size() - axes(), map_axis{});
    for (std::size_t k = 0; k < shape.size(); ++k)
        if (map.axes[k].extent != shape[k]) map.axes[k] = {shape[k], 0};
    ndarray view = view_at(std::move(map));
    view.is_read_only_ = view.is_read_only_ || view.size_ > size_;
    return view;
}

ndarray ndarray::complex_part(std::size_t part) const {
    ndarray view = *this;
    view.part_ = static_cast<unsigned char>(part);
    view.type_ = real_type(type_);
    return view;
}

ndarray ndarray::whole_numbers() const {
    ndarray view = *this;
    if (part_) view.type_ = promoted(type_, dtype::complex64);
    view.part_ = std::nullopt;
    return view;
}

} // namespace yoke::dynamic
