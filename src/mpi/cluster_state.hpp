#pragma once

#include "mpi/rank_copies.hpp"
#include "schedule/rate_book.hpp"
#include "yoke/mpi/cluster.hpp"

#include <map>
#include <string>

namespace yoke::detail {

struct launch_terms;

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
    mutable std::map<int, kept_halos> halos;

    /// What the ranks have settled for earlier launches, by `call_description::key`. All have the same keys.
    mutable std::map<std::uint64_t, std::shared_ptr<launch_terms>> launches;

    /// How many launches were queued with no other collective call between them, and the last one's
    /// agreement.
    mutable std::size_t queued_in_a_row = 0;
    mutable std::size_t last_queued = 0;
};

/// One weight per rank: the cluster's own, or else 1 for each rank with a device and 0 for the rest.
std::vector<double> weights_or_equal(const mpi::cluster& ranks);

} // namespace yoke::detail
