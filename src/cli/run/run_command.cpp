#include "cli/commands.hpp"
#include "cli/json_text.hpp"
#include "cli/refuse.hpp"
#include "cli/run/job_data.hpp"
#include "cli/run/numbers.hpp"
#include "cli/system/progress_bar.hpp"
#include "cli/system/quiet_compilers.hpp"
#include "yoke/launch/run.hpp"
#include "yoke/trace/trace.hpp"

#include <sstream>

namespace yoke::cli {
namespace {

using extent_list = std::vector<std::size_t>;

grid with_local_size(const grid& items, const extent_list& size) {
    if (size.size() == 1) return items.local(size[0]);
    return size.size() == 2 ? items.local(size[0], size[1]) : items.local(size[0], size[1], size[2]);
}

grid grid_of(const run_call& run, const extent_list& global) {
    grid items = global.size() == 1   ? grid(global[0])
                 : global.size() == 2 ? grid(global[0], global[1])
                                      : grid(global[0], global[1], global[2]);
    if (run.local)
        items = concerning("--local " + *run.local,
                           [&] { return with_local_size(items, parse_sizes(*run.local, 3)); });
    if (run.round_up) items = items.round_up();
    return run.verify ? items.verify() : items;
}

team team_of(const run_call& run) {
    team workers = run.devices ? team::matching(*run.devices) : team::all();
    if (!run.weights) return workers;
    return concerning("--weights " + *run.weights,
                      [&] { return workers.with_weights(parse_reals(*run.weights)); });
}

std::string only_kernel_in(const source& text, const team& workers) {
    const std::vector<std::string> names = with_quiet_compilers([&] { return kernel_names(workers, text); });
    if (names.size() == 1) return names.front();
    if (names.empty()) refuse("{} has no kernel", text.name());
    std::string list;
    for (const std::string& name : names) list += (list.empty() ? "" : ", ") + name;
    refuse("{} has {} kernels ({}); choose one with --kernel", text.name(), names.size(), list);
}

run_report run_with_progress(const team& workers, const kernel& code, const grid& items,
                             std::span<const argument> arguments) {
    if (!progress_bar::can_be_shown()) return yoke::run(workers, code, items, arguments);
    progress_bar bar;
    bar.show(0);
    return yoke::run(workers, code, items.on_progress([&](double done) { bar.show(done); }), arguments);
}

} // namespace

std::string perform(const run_call& run) {
    // What can be refused without a device comes first, since drivers are slow to start.
    const extent_list global =
        concerning("--global " + run.global, [&] { return parse_sizes(run.global, 3); });
    const grid items = grid_of(run, global);
    const source text = source_of(run.file, run.source);
    job_data data(run);

    std::optional<trace> traced;
    if (run.trace) concerning("--trace " + *run.trace, [&] { traced.emplace(*run.trace); });

    const team workers = team_of(run);
    const kernel code(text, run.kernel ? *run.kernel : only_kernel_in(text, workers));
    const auto parameters = with_quiet_compilers([&] { return parameters_of(workers, code, items); });
    const std::vector<argument> arguments =
        data.arguments_for(code, parameters, {global.rbegin(), global.rend()});
    const run_report report = run_with_progress(workers, code, items, arguments);
    data.write_outputs();
    if (traced) traced->finish();
    return run.json ? json_text(report) : (std::ostringstream() << report).str();
}

} // namespace yoke::cli
