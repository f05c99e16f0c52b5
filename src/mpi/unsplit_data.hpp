#pragma once

#include "mpi/cluster_launch.hpp"

namespace yoke::detail {

/// Gives every rank a copy of each of rank 0's inputs that has no split, and zeros to accumulate into. These
/// pass along trees of ranks, where planned copies would all go through one rank's link.
class unsplit_data {
public:
    /// Takes the memory. The ranks must then agree.
    explicit unsplit_data(cluster_launch& launch);

    /// Collective.
    void broadcast_inputs() const;

    bool has_sums() const { return !sums_.empty(); }

    /// Collective, once the launch has succeeded on all ranks: adds what they accumulated to the user's data.
    void add_up();

private:
    struct private_sum {
        std::size_t index = 0;
        data_place place; ///< of the user's data, of which this rank has `total`
        local_piece total;
        std::vector<std::byte> own;
        std::vector<std::byte> arriving;
    };

    void add_on_first_rank(private_sum& sum);
    void add_to_array(private_sum& sum);

    cluster_launch& launch_;
    std::vector<std::size_t> inputs_;
    std::vector<scratch_bytes> copies_;
    std::vector<private_sum> sums_;
};

} // namespace yoke::detail
