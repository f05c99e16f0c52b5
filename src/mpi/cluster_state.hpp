#pragma once

#include "mpi/communicator.hpp"
#include "schedule/rate_book.hpp"
#include "yoke/mpi/cluster.hpp"

#include <string>

namespace yoke::detail {

/// What all copies of a cluster share.
struct cluster_state {
    explicit cluster_state(MPI_Comm given) : ranks(communicator::duplicate_of(given)) {}
    cluster_state(const cluster_state&) = delete;
    cluster_state& operator=(const cluster_state&) = delete;
    ~cluster_state();

    communicator ranks;
    std::optional<team> workers;
    bool owns_adopted_workers = false;

    // By rank.
    std::vector<bool> has_device;
    std::vector<std::string> hosts;
    mutable std::vector<rate_book> rates; ///< kept on rank 0
};

/// One weight per rank: the cluster's own, or else 1 for each rank with a device and 0 for the rest.
std::vector<double> weights_or_equal(const mpi::cluster& ranks);

} // namespace yoke::detail
