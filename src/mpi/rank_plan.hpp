/// How a launch is cut so that each rank runs beside its data. This is arithmetic, which all ranks do alike.
#pragma once

#include "mpi/cluster_launch.hpp"

namespace yoke::detail {

/// The layers of each rank. They end where the pieces of the first spread output do, or else those of the
/// first spread input, and a rank with no device leaves its own to the nearest one before it that has one, or
/// else after it. There are none if rank 0 is to deal chunks. Throws `argument_error` if spread data would
/// needlessly be brought to one rank.
rank_layout layers_by_rank(const cluster_launch& launch);

/// One rank's steps.
struct rank_plan {
    /// What an argument takes for a batch.
    struct supply {
        index_range staged; ///< bytes that are brought together on the host; none if they lie in place
        std::vector<rank_copy> copies; ///< which bring them, or else the halos of an array
    };

    /// Layers that are started in one go. A rank with none may still have to send.
    struct batch {
        index_range layers;
        std::vector<supply> supplies; ///< by argument
    };

    /// First the layers that need nothing staged on account of where the pieces end, and then the two edges.
    std::vector<batch> batches;

    /// Whether some rank writes bytes that another holds.
    bool has_results_to_return = false;
};

rank_plan plan_beside_data(const cluster_launch& launch);

/// All of the launch and all of its data, on the host of the rank with the greatest weight.
rank_plan plan_on_one_rank(const cluster_launch& launch);

} // namespace yoke::detail
