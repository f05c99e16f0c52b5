#include "linear/strided_matrices.hpp"

#include "array/assignment.hpp"
#include "array/box_maps.hpp"
#include "array/reordering.hpp"

namespace yoke::detail {

strided_matrices strided_matrices::of(graph values, const team& home) {
    const index_map dense = index_map::dense(shape_of(values));
    if (values->op == operation::array && values->spread == nullptr) {
        const storage_view& view = values->view;
        index_map map{view.position(0), dense.axes};
        for (map_axis& each : map.axes)
            each.stride =
                each.extent > 1 ? static_cast<std::ptrdiff_t>(view.position(each.stride) - map.first) : 0;
        if (simplified(map) == view.map(dense.size())) return {view.values, std::move(map)};
    }
    return {evaluate(std::move(values), {std::nullopt, home}), dense};
}

strided_matrices strided_matrices::block(const matrix_block& ranges) const {
    strided_matrices some = *this;
    for (std::size_t k = 0; k < ranges.size(); ++k) some.map = slabs_of(std::move(some.map), k, ranges[k]);
    return some;
}

const array_part* strided_matrices::only_part() const {
    const std::span<const array_part> parts = values->parts_in(map.reach({0, map.size()}));
    return parts.size() == 1 ? parts.data() : nullptr;
}

bool strided_matrices::is_on(const worker_pin& worker) const {
    const array_part* const part = only_part();
    return part != nullptr && part->worker == worker;
}

/// The copy of a transposed matrix is transposed too, so that the elements travel as they lie.
strided_matrices strided_matrices::on(const worker_pin& worker) const {
    if (is_on(worker)) return *this;
    const bool is_transposed = std::abs(stride(1)) < std::abs(stride(2)) && extent(1) > 1;
    index_map from = map;
    if (is_transposed) std::swap(from.axes[1], from.axes[2]);
    index_map to = index_map::dense(from.shape());
    const auto copy =
        std::make_shared<storage>(values->home(), values->type(), array_layout{{worker, {0, to.size()}}});
    copy_places(values, from, *copy, to);
    if (is_transposed) std::swap(to.axes[1], to.axes[2]);
    return {copy, std::move(to)};
}

} // namespace yoke::detail
