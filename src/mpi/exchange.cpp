#include "mpi/exchange.hpp"

#include "mpi/agreement.hpp"
#include "yoke/trace/trace.hpp"

namespace yoke::detail {

exchange::exchange(cluster_launch& launch, std::vector<stretch> stretches, old_values wanted)
    : launch_(launch), stretches_(std::move(stretches)) {
    together(launch.ranks(), "making room for halos", [&] {
        for (const stretch& work : stretches_)
            if (work.rank == launch.ranks().rank()) make_room(work);
    });
    move_all(direction::to_runner,
             [&](const argument_request& use) { return !use.overwritten || wanted == old_values::always; });
}

void exchange::return_results() {
    move_all(direction::to_holder, is_written);
}

void exchange::make_room(const stretch& work) {
    own_.push_back({work.layers});
    for (std::size_t i = 0; i < launch_.size(); ++i) {
        const index_range bytes = work.bytes[i];
        const bool is_in_place = !bytes.empty() && launch_.data(i).is_at_hand(work.rank, bytes);
        own_.back().data.push_back(is_in_place ? launch_.data(i).own
                                               : copies_.emplace_back(bytes.size()).holding(bytes));
    }
}

/// All ranks go through the stretches and arguments in one order, so their messages match.
template <class Moves>
void exchange::move_all(direction way, const Moves& moves) {
    const trace_label traced(way == direction::to_runner ? "fetch rows" : "return rows");
    transfers moving(launch_.ranks());
    auto next_own = own_.begin();
    for (const stretch& work : stretches_) {
        const own_stretch* const here = work.rank == launch_.ranks().rank() ? &*next_own++ : nullptr;
        for (std::size_t i = 0; i < launch_.size(); ++i)
            if (moves(launch_[i]) && !launch_.data(i).is_at_hand(work.rank, work.bytes[i]))
                move(moving, way, work, i, here != nullptr ? &here->data[i] : nullptr);
    }
}

/// `copy` is where the stretch has this argument; null if another rank runs it.
void exchange::move(transfers& moving, direction way, const stretch& work, std::size_t index,
                    const local_piece* copy) {
    const auto pass = [&](int peer, std::span<std::byte> memory, direction incoming) {
        if (way != incoming) return moving.send(peer, memory);
        moving.receive(peer, memory);
        launch_.count_received(memory.size());
    };
    const shared_data& data = launch_.data(index);
    const index_range own_bytes = intersection(work.bytes[index], data.own.bytes);
    const std::span<std::byte> held = memory_of(data.own, own_bytes);
    if (copy == nullptr) return pass(work.rank, held, direction::to_holder);

    for (int holder = 0; holder < launch_.ranks().size(); ++holder)
        if (holder != work.rank)
            pass(holder, memory_of(*copy, intersection(work.bytes[index], data.held[holder])),
                 direction::to_runner);
    if (const std::span<std::byte> copied = memory_of(*copy, own_bytes); way == direction::to_runner)
        std::ranges::copy(held, copied.begin());
    else
        std::ranges::copy(copied, held.begin());
}

} // namespace yoke::detail
