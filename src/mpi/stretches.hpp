#pragma once

#include "mpi/cluster_launch.hpp"

namespace yoke::detail {

/// Layers that one rank runs in one go, and for each argument the bytes that it needs for them.
struct stretch {
    int rank = 0;
    index_range layers;
    std::vector<index_range> bytes;
};

/// All of the launch and all of its data, on the rank with the greatest weight.
stretch whole_stretch(const cluster_launch& launch);

/// The launch cut where the pieces of the first spread output end, or else those of the first spread input.
/// A rank with no device leaves its layers to the nearest one before it that has one, or else after it. The
/// layers that need rows from other ranks are stretches of their own, so that the rest can use the user's
/// memory where it is.
std::vector<stretch> stretches_beside_data(const cluster_launch& launch);

} // namespace yoke::detail
