#include "mpi/stretches.hpp"

#include "launch/declarations.hpp"

namespace yoke::detail {
namespace {

/// The first of `layers` for which `is_past` holds, as it does for all later ones; else their end.
template <class Test>
std::size_t first_layer_that(index_range layers, const Test& is_past) {
    return first_that_fails(layers,
                            [&](std::size_t layer) { return !is_past(index_range{layer, layer + 1}); });
}

std::optional<std::size_t> leading_argument(const cluster_launch& launch) {
    std::optional<std::size_t> leader;
    for (std::size_t i = 0; i < launch.size(); ++i) {
        if (launch.data(i).home != data_home::spread || bytes_of(launch[i]) == 0) continue;
        if (is_written(launch[i])) return i;
        if (!leader) leader = i;
    }
    return leader;
}

/// By rank. A layer belongs to the rank that holds its first row.
std::vector<index_range> layers_by_rank(const cluster_launch& launch) {
    const std::vector<bool>& has_device = launch.cluster().state().has_device;
    const std::optional<std::size_t> leader = leading_argument(launch);
    const std::size_t all = launch.shape().layers();
    const auto first_layer_of = [&](std::size_t rank) {
        if (!leader) return launch.cluster().share(all, static_cast<int>(rank)).begin;
        argument_request own_rows = launch[*leader];
        own_rows.halo_before = 0;
        return first_layer_that({0, all}, [&](index_range layer) {
            return declared_bytes(own_rows, launch.shape(), layer).begin >=
                   launch.data(*leader).held[rank].begin;
        });
    };
    std::vector<index_range> layers(has_device.size());
    index_range* previous = nullptr;
    for (std::size_t rank = 0; rank < layers.size(); ++rank) {
        if (!has_device[rank]) continue;
        layers[rank] = {previous != nullptr ? first_layer_of(rank) : 0, all};
        if (previous != nullptr) previous->end = layers[rank].begin;
        previous = &layers[rank];
    }
    return layers;
}

/// Those of `layers` that need no spread data from another rank.
index_range self_sufficient(const cluster_launch& launch, int rank, index_range layers) {
    for (std::size_t i = 0; i < launch.size(); ++i) {
        if (launch.data(i).home != data_home::spread) continue;
        const index_range held = launch.data(i).held[rank];
        layers.begin = first_layer_that(
            layers, [&](index_range layer) { return launch.bytes_for(i, layer).begin >= held.begin; });
        layers.end = first_layer_that(
            layers, [&](index_range layer) { return launch.bytes_for(i, layer).end > held.end; });
    }
    return layers;
}

} // namespace

stretch whole_stretch(const cluster_launch& launch) {
    const std::vector<double> weights = weights_or_equal(launch.cluster());
    stretch all{static_cast<int>(std::ranges::max_element(weights) - weights.begin()),
                {0, launch.shape().layers()}};
    for (std::size_t i = 0; i < launch.size(); ++i)
        all.bytes.push_back({0, is_data(launch[i]) ? bytes_of(launch[i]) : 0});
    return all;
}

std::vector<stretch> stretches_beside_data(const cluster_launch& launch) {
    std::vector<stretch> stretches;
    const auto add = [&](int rank, index_range layers) {
        if (layers.empty()) return;
        stretches.push_back({rank, layers});
        for (std::size_t i = 0; i < launch.size(); ++i)
            stretches.back().bytes.push_back(launch.bytes_for(i, layers));
    };
    const std::vector<index_range> shares = layers_by_rank(launch);
    for (int rank = 0; rank < launch.ranks().size(); ++rank) {
        const index_range own = shares[rank];
        const index_range inner = self_sufficient(launch, rank, own);
        if (inner.empty()) {
            add(rank, own);
            continue;
        }
        add(rank, {own.begin, inner.begin});
        add(rank, inner);
        add(rank, {inner.end, own.end});
    }
    return stretches;
}

} // namespace yoke::detail
