#include "algorithm/reduce/vectors.hpp"
#include "algorithm/runs/prefix_sums.hpp"
#include "array/operation_text.hpp"
#include "base/numbers.hpp"
#include "mpi/array/rank_source.hpp"
#include "mpi/messages.hpp"
#include "yoke/mpi/algorithm.hpp"

#include <cstring>

namespace yoke::detail {
namespace {

/// Writes what this rank's sums go on from, in the bytes of an element of `type`. Integers of any size are
/// added as `std::uint64_t`, whose low bytes wrap round as they do.
template <class Sum>
void write_start(const mpi::cluster& ranks, const rank_layout& layout, const graph& mine, data_type type,
                 const void* exclusive_start, std::byte* start) {
    const std::size_t me = ranks.rank();
    const auto nothing =
        static_cast<Sum>(-Sum{}); // Adding -0.0 changes nothing, while 0.0 would change -0.0.
    std::array<Sum, most_components> total{};
    total.fill(nothing);
    on_own_team(ranks, [&] {
        if (mine && layout[me].end != layout.back().end) reduce(reduction::sum, mine, total.data());
    });
    const auto totals = gather_on_all(ranks.state().ranks, total);
    const std::size_t size = size_of(component_type(type));
    for (std::size_t component = 0; component < component_count(type); ++component) {
        Sum before = nothing;
        if (exclusive_start != nullptr)
            std::memcpy(&before, static_cast<const std::byte*>(exclusive_start) + component * size, size);
        std::conditional_t<std::is_floating_point_v<Sum>, long double, Sum> so_far = before;
        for (std::size_t rank = 0; rank < me; ++rank) so_far += totals[rank][component];
        before = static_cast<Sum>(so_far);
        std::memcpy(start + component * size, &before, size);
    }
}

} // namespace

graph spread_prefix_sums(const graph& values, const void* exclusive_start) {
    const data_type type = values->type;
    if (values->spread == nullptr && values->extent.size == 0) return array_node(nullptr, type);
    const mpi::cluster& ranks = cluster_of(values, "a scan over ranks");
    const rank_layout layout = natural_layout(ranks, values);
    const scan_kind kind = exclusive_start != nullptr ? scan_kind::exclusive : scan_kind::inclusive;
    const std::string call =
        exclusive_start != nullptr
            ? "exclusive_scan from" + numbers_text(component_type(type),
                                                   {static_cast<const char*>(exclusive_start), size_of(type)})
            : "inclusive_scan";
    const graph mine = own_part_of(ranks, call, values, layout);

    std::vector<std::byte> start(size_of(type));
    if (component_type(type) == scalar_type::f32)
        write_start<float>(ranks, layout, mine, type, exclusive_start, start.data());
    else if (component_type(type) == scalar_type::f64)
        write_start<double>(ranks, layout, mine, type, exclusive_start, start.data());
    else
        write_start<std::uint64_t>(ranks, layout, mine, type, exclusive_start, start.data());

    storage_ptr piece;
    on_own_team(ranks, [&] {
        if (mine) piece = computed(array_node(prefix_sums_from(start.data(), kind, mine), type));
    });
    return stored_graph(ranks, type, layout, std::move(piece));
}

} // namespace yoke::detail
