#include "cli/mpi/shared_outputs.hpp"

#include "cli/mpi/world.hpp"
#include "os/command/signals.hpp"

#include <algorithm>

namespace yoke::cli {
namespace {

void gather_on_first_rank(const mpi::cluster& ranks, npy_array& array, const slices_by_rank& slices) {
    ranks.together([&] {
        if (ranks.rank() == 0) array.bytes.grow_to(array.whole_bytes());
    });
    if (ranks.rank() != 0) return send_to_first_rank({array.bytes.data(), slices[ranks.rank()].size()});
    for (int rank = 1; rank < ranks.size(); ++rank)
        receive_from(rank, {array.bytes.data() + slices[rank].begin, slices[rank].size()});
}

/// What rank 0 makes of an output. The paths of other machines may differ, so its view counts.
struct output_plan {
    std::string name;
    bool is_stream = false;
    bool is_gathered = false;
};

/// Collective. Gives the outputs and their `slices` the layout of their files, and rank 0 all of those that
/// it alone writes.
std::vector<output_plan> gathered_outputs(const mpi::cluster& ranks, job_data& data,
                                          std::map<std::string, slices_by_rank>& slices) {
    ranks.together([&] { data.take_outputs_back(); });
    std::vector<output_plan> plans;
    for (const auto& [name, target] : data.targets()) {
        for (index_range& slice : slices.at(name)) slice = data.in_file(name, slice);
        const bool is_stream = number_from(0, target.is_stream ? 1 : 0) != 0;
        plans.push_back({name, is_stream, is_stream || data.writes_a_picture(name)});
        if (plans.back().is_gathered) gather_on_first_rank(ranks, data.array_of(name), slices.at(name));
    }
    return plans;
}

} // namespace

void write_shared_outputs(const mpi::cluster& ranks, job_data& data,
                          std::map<std::string, slices_by_rank> slices,
                          const std::optional<held_trace>& trace, std::string_view report) {
    const bool is_first = ranks.rank() == 0;
    std::vector<output_plan> plans = gathered_outputs(ranks, data, slices);

    // When one rank dies, the launcher ends the others with a signal, and whichever is left cleans up.
    files_to_remove on_signal;
    std::vector<output_file> files;
    std::optional<output_drafts> drafts;
    std::vector<std::string> paths;
    ranks.together([&] {
        if (!is_first) return;
        for (const output_plan& plan : plans) {
            files.push_back(data.file_of(plan.name));
            if (!plan.is_gathered) files.back().data = {};
        }
        if (trace) files.push_back(trace->file());
        const held_signals held;
        paths = drafts.emplace(files).paths();
        on_signal.are(paths);
    });
    std::erase_if(plans, [](const output_plan& plan) { return plan.is_stream; });
    paths.resize(number_from(0, static_cast<int>(paths.size())));
    for (std::string& path : paths) path = text_from(0, path);
    on_signal.are(paths);

    ranks.together([&] {
        for (std::size_t i = 0; i < plans.size(); ++i) {
            const index_range own = slices.at(plans[i].name)[ranks.rank()];
            if (plans[i].is_gathered || own.empty()) continue;
            const output_file file = data.file_of(plans[i].name);
            write_into_draft(paths[i], file.preamble.size() + own.begin,
                             {file.target, {}, file.data.substr(0, own.size())});
        }
    });
    ranks.together([&] {
        const held_signals held;
        if (drafts) drafts->publish(report);
    });
}

} // namespace yoke::cli
