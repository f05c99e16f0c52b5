#pragma once

#include "mpi/cluster_state.hpp"
#include "mpi/scratch_bytes.hpp"
#include "yoke/mpi/run.hpp"

#include <chrono>
#include <mutex>

namespace yoke::detail {

/// Who holds one argument's data.
struct shared_data {
    data_home home = data_home::first_rank;
    std::vector<index_range> held; ///< in bytes, by rank
    local_piece own;

    bool is_at_hand(int rank, index_range bytes) const { return bytes.empty() || covers(held[rank], bytes); }
};

/// One launch over a cluster, once the ranks have agreed on it: all but the own data and the own team is the
/// same on every rank.
class cluster_launch {
public:
    /// Collective. Compares the calls, builds the kernel, settles the local size and checks the arguments.
    cluster_launch(const mpi::cluster& ranks, const kernel& code, const grid_request& items,
                   std::span<const mpi::argument> given);

    const mpi::cluster& cluster() const { return cluster_; }
    const communicator& ranks() const { return cluster_.state().ranks; }
    const kernel& code() const { return code_; }
    const grid_request& items() const { return items_; }
    const launch_shape& shape() const { return shape_; }
    const std::optional<std::string>& why_whole() const { return why_whole_; }

    /// The arguments with their whole sizes, and who holds each. Values hold nothing.
    std::size_t size() const { return arguments_.size(); }
    const argument_request& operator[](std::size_t index) const { return arguments_[index].request(); }
    const shared_data& data(std::size_t index) const { return data_[index]; }

    /// Every rank now holds all of that argument, this one at `memory`.
    void replicate(std::size_t index, std::byte* memory);

    /// The bytes of an argument that `layers` may touch.
    index_range bytes_for(std::size_t index, index_range layers) const;

    /// The bytes of the arguments that have no split.
    std::size_t whole_bytes() const;

    /// How many layers keep all workers of a rank busy.
    std::size_t layers_that_fill(int rank) const;

    /// These run on this rank's team, and count what they did. Two threads may be in `run` at once.
    void run(index_range layers, std::span<const local_piece> pieces,
             const progress_listener& on_progress = {});
    void run_whole(std::span<const local_piece> pieces);
    void verify(std::span<const local_piece> pieces) const { own_part_->verify(shape_, pieces); }

    void count_received(std::size_t bytes) { done_.bytes_received += bytes; }

    /// Collective.
    mpi::run_report report() const;

private:
    /// What a rank says of its team once it has built the kernel.
    struct team_summary {
        local_size_limits limits;
        std::size_t cpu_units = 0;
        std::size_t other_units = 0;
        bool is_hindered = false;
    };

    void take_arguments(std::span<const mpi::argument> given);
    void build();
    void settle_shape();
    void count(index_range layers, const std::vector<run_report::share>& shares,
               std::chrono::steady_clock::time_point start);

    const mpi::cluster& cluster_;
    const kernel& code_;
    const grid_request& items_;
    std::chrono::steady_clock::time_point start_;

    std::vector<argument> arguments_;
    std::vector<shared_data> data_;
    std::optional<partial_launch> own_part_;
    std::vector<team_summary> teams_;
    launch_shape shape_;
    std::optional<std::string> why_whole_;

    std::mutex counting_; ///< for these, but for the bytes received, and for what is accumulated
    mpi::run_report::share done_;
    std::chrono::steady_clock::time_point busy_until_;
};

} // namespace yoke::detail
