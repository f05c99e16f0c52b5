#pragma once

#include "mpi/cluster_launch.hpp"

namespace yoke::detail {

/// Gives every rank the arguments that have no split: a copy of each input, and zeros to accumulate into.
class whole_data {
public:
    /// Collective.
    explicit whole_data(cluster_launch& launch);

    /// Collective, after a launch that succeeded: adds what the ranks accumulated to rank 0's data.
    void add_up();

private:
    struct private_sum {
        std::size_t index = 0;
        std::byte* total = nullptr; ///< the user's, on rank 0
        std::vector<std::byte> own;
        std::vector<std::byte> arriving;
    };

    cluster_launch& launch_;
    std::vector<scratch_bytes> inputs_;
    std::vector<private_sum> sums_;
};

} // namespace yoke::detail
