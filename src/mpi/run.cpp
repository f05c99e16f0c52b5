#include "yoke/mpi/run.hpp"

#include "base/fail.hpp"
#include "mpi/agreement.hpp"
#include "mpi/chunk_protocol.hpp"
#include "mpi/exchange.hpp"
#include "mpi/whole_data.hpp"

namespace yoke {
namespace detail {
namespace {

bool has_spread_data(const cluster_launch& launch) {
    for (std::size_t i = 0; i < launch.size(); ++i)
        if (launch.data(i).home == data_home::spread) return true;
    return false;
}

/// A missing declaration must not bring all of the ranks' data to one.
void refuse_needless_gathering(const cluster_launch& launch) {
    for (std::size_t i = 0; has_spread_data(launch) && i < launch.size(); ++i)
        if (is_written(launch[i]) && launch[i].role != argument_role::accumulate &&
            launch[i].split == split_rule::none)
            fail<argument_error>("{}: {} cannot run on data that is spread over the ranks, as {}",
                                 launch.code().source_name(), launch.code().name(), *launch.why_whole());
}

void verify_on_one_rank(cluster_launch& launch) {
    const exchange gathered(launch, {whole_stretch(launch)}, exchange::old_values::always);
    together(launch.ranks(), "verifying declarations", [&] {
        for (const exchange::own_stretch& all : gathered.own()) launch.verify(all.data);
    });
}

void run_on_one_rank(cluster_launch& launch) {
    exchange gathered(launch, {whole_stretch(launch)}, exchange::old_values::always);
    together(launch.ranks(), "running a launch in one piece", [&] {
        for (const exchange::own_stretch& all : gathered.own()) launch.run_whole(all.data);
        if (launch.ranks().rank() == 0 && launch.items().on_progress) launch.items().on_progress(1);
    });
    gathered.return_results();
}

/// Rank 0 reports its own progress for that of all.
void run_own_stretches(cluster_launch& launch, const std::vector<exchange::own_stretch>& own) {
    const progress_listener report =
        launch.ranks().rank() == 0 ? launch.items().on_progress : progress_listener{};
    if (own.empty() && report) report(1);
    for (const exchange::own_stretch& next : own) {
        const auto before = static_cast<double>(next.layers.begin - own.front().layers.begin);
        const auto all = static_cast<double>(own.back().layers.end - own.front().layers.begin);
        const grid listening = grid(1).on_progress(
            [&](double done) { report((before + done * static_cast<double>(next.layers.size())) / all); });
        launch.run(next.layers, next.data, report ? listening.request().on_progress : progress_listener{});
    }
}

void run_beside_data(cluster_launch& launch) {
    exchange halos(launch, stretches_beside_data(launch), exchange::old_values::unless_overwritten);
    together(launch.ranks(), "running beside the data", [&] { run_own_stretches(launch, halos.own()); });
    halos.return_results();
}

void run_in_chunks(cluster_launch& launch) {
    agree(launch.ranks(), "running chunks",
          launch.ranks().rank() == 0 ? deal_chunks(launch) : take_chunks(launch));
}

} // namespace
} // namespace detail

mpi::run_report mpi::run(const cluster& ranks, const kernel& code, const grid& items,
                         std::span<const argument> arguments) {
    using namespace detail;
    cluster_launch launch(ranks, code, items.request(), arguments);
    if (launch.why_whole()) refuse_needless_gathering(launch);
    if (launch.shape().layers() == 0) return launch.report();
    if (launch.why_whole()) {
        run_on_one_rank(launch);
        return launch.report();
    }
    if (launch.items().verify_tolerance) verify_on_one_rank(launch);

    whole_data unsplit(launch);
    if (has_spread_data(launch) || ranks.size() == 1)
        run_beside_data(launch);
    else
        run_in_chunks(launch);
    unsplit.add_up();
    return launch.report();
}

} // namespace yoke
