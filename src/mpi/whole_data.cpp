#include "mpi/whole_data.hpp"

#include "launch/accumulation.hpp"
#include "mpi/agreement.hpp"
#include "mpi/messages.hpp"
#include "yoke/trace/trace.hpp"

namespace yoke::detail {

whole_data::whole_data(cluster_launch& launch) : launch_(launch) {
    std::vector<std::size_t> unsplit;
    for (std::size_t i = 0; i < launch.size(); ++i)
        if (is_data(launch[i]) && launch[i].split == split_rule::none &&
            launch.data(i).home == data_home::first_rank)
            unsplit.push_back(i);
    if (unsplit.empty()) return;

    const int rank = launch.ranks().rank();
    together(launch.ranks(), "making room for whole arguments", [&] {
        for (const std::size_t i : unsplit) {
            const std::size_t bytes = bytes_of(launch[i]);
            std::byte* memory = launch.data(i).own.data;
            if (launch[i].role == argument_role::accumulate) {
                const bool collects = rank % 2 == 0 && rank + 1 < launch.ranks().size();
                sums_.push_back(
                    {i, memory, std::vector<std::byte>(bytes), std::vector<std::byte>(collects ? bytes : 0)});
                memory = sums_.back().own.data();
            } else if (rank != 0) {
                memory = inputs_.emplace_back(bytes).holding({0, bytes}).data;
                launch.count_received(bytes);
            }
            launch.replicate(i, memory);
        }
    });
    const trace_label traced("broadcast");
    for (const std::size_t i : unsplit)
        if (const local_piece& all = launch.data(i).own; launch[i].role == argument_role::in)
            broadcast(launch.ranks(), 0, memory_of(all, all.bytes));
}

void whole_data::add_up() {
    // Pairs of ranks add, then pairs of pairs. MPI_Reduce would not promise that integers wrap around.
    const communicator& ranks = launch_.ranks();
    for (private_sum& sum : sums_) {
        untyped_span totals = launch_[sum.index].data.elements;
        totals.data = sum.own.data();
        for (int step = 1; step < ranks.size(); step *= 2) {
            transfers moving(ranks);
            if (ranks.rank() % (2 * step) != 0) {
                moving.send(ranks.rank() - step, sum.own);
                break;
            }
            if (ranks.rank() + step >= ranks.size()) continue;
            moving.receive(ranks.rank() + step, sum.arriving);
            moving.wait();
            launch_.count_received(sum.arriving.size());
            add_numbers(totals, sum.arriving.data());
        }
        totals.data = sum.total;
        if (ranks.rank() == 0) add_numbers(totals, sum.own.data());
    }
}

} // namespace yoke::detail
