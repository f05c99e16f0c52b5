// yoke's algorithms beside CUB, Boost.Compute, OpenMP and oneTBB. Times are wall-clock around a public call
// and its wait. A ratio is the peer's time over ours; for team::all() it is the best device's time over the
// team's.
#include "algorithms/sweep.hpp"
#include "algorithms/tables.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <fstream>
#include <thread>

namespace yoke::bench {
namespace {

struct request {
    std::vector<std::string> tables{"core", "breadth", "moves", "portable", "cpu"};
    int shrink = -1;
    sweep_plan plan;
    std::uint64_t seed = 1;
    std::size_t processes = std::thread::hardware_concurrency();
    std::string tsv_path;
    std::string chart_path;
    std::string earlier_path;
};

void add_options(CLI::App& app, request& asked) {
    std::vector<std::string> names = asked.tables;
    names.emplace_back("sweep");
    app.add_option("tables", asked.tables, "Which tables to print")
        ->check(CLI::IsMember(names))
        ->capture_default_str();
    app.add_option("--shrink", asked.shrink,
                   "Halve the sizes of all tables but the sweep this many times (default: to fit the device)")
        ->check(CLI::Range(0, 20));
    app.option_defaults()->group("The sweep");
    const auto add_filter = [&](const char* name, std::vector<std::string>& all) {
        app.add_option(name, all, "Only these, with commas between")
            ->delimiter(',')
            ->check(CLI::IsMember(std::vector(all)));
    };
    add_filter("--algorithms", asked.plan.algorithms);
    add_filter("--types", asked.plan.types);
    add_filter("--data", asked.plan.data);
    app.add_option("--sizes", asked.plan.sizes, "These sizes, and not one drawn near each power of ten")
        ->delimiter(',')
        ->check(CLI::Range(2, 1'000'000'000));
    app.add_option("--seed", asked.seed, "From which the sizes are drawn")->capture_default_str();
    app.add_option("--processes", asked.processes,
                   "How many build the kernels beforehand; 0 if they are in the cache")
        ->check(CLI::Range(0, 256))
        ->capture_default_str();
    app.add_option("--tsv", asked.tsv_path, "Write each cell to this file as it is measured");
    app.add_option("--chart", asked.chart_path, "Write a heat map to this SVG file");
    app.add_option("--from", asked.earlier_path, "Measure nothing, but summarise and draw what --tsv wrote")
        ->check(CLI::ExistingFile);
}

/// Returns whether no cell was wrong or failed.
bool present(const sweep_results& results, const std::string& chart_path) {
    print_summary(results);
    if (!chart_path.empty() && !(std::ofstream(chart_path) << heat_map_svg(results) << std::flush))
        throw std::runtime_error("cannot write " + chart_path);
    return std::ranges::none_of(results.cells, &cell_result::is_fault);
}

bool sweep(const contest& rivals, const request& asked) {
    fmt::print("Sizes: {}\n", fmt::join(asked.plan.sizes, ","));
    std::fflush(stdout);
    sweep_results results;
    const double seconds = seconds_for([&] { results = run_sweep(rivals, asked.plan, asked.tsv_path); });
    fmt::print("{} cells took {:.0f} s.\n", results.cells.size(), seconds);
    return present(results, asked.chart_path);
}

/// The halvings of the tables' sizes that suit a device.
int usual_shrink(const worker_properties& device) {
    if (device.kind == device_kind::cpu) return 6;
    return device.memory_bytes >> 35 == 0 ? 3 : 0;
}

bool print_tables(request asked) {
    const bool sweeps = std::ranges::count(asked.tables, "sweep") != 0;
    const bool draws_sizes = sweeps && asked.plan.sizes.empty();
    if (draws_sizes) {
        asked.plan.sizes = draw_sizes(asked.seed);
        fmt::print("Seed {}.\n", asked.seed);
    }
    if (sweeps && asked.processes != 0)
        fmt::print("Building the kernels took {:.0f} s.\n",
                   seconds_for([&] { prebuild(asked.plan, asked.processes); }));

    contest rivals;
    const worker_properties device = rivals.best().properties();
    const int shrink = asked.shrink >= 0 ? asked.shrink : usual_shrink(device);
    if (draws_sizes && device.kind == device_kind::cpu)
        std::erase_if(asked.plan.sizes, [](std::size_t size) { return band_of(size) > 7; });
    fmt::print("{}, driver {}\n", device.name, device.driver_version);
    bool all_right = true;
    for (const std::string& table : asked.tables) {
        if (table == "core") print_core_tables(rivals, shrink);
        if (table == "breadth") print_breadth_table(rivals, shrink);
        if (table == "moves") print_move_table(rivals, shrink);
        if (table == "portable") print_portable_table(rivals, shrink);
        if (table == "cpu") print_cpu_table(rivals, shrink);
        if (table == "sweep") all_right = sweep(rivals, asked) && all_right;
    }
    for (const std::string& name : rivals.unchecked()) fmt::print("No peer here can check {}.\n", name);
    for (const std::string& text : rivals.disagreements()) fmt::print("WRONG: {}.\n", text);
    all_right = all_right && rivals.disagreements().empty();
    if (all_right) fmt::print("\nAll results that were compared agree.\n");
    return all_right;
}

} // namespace
} // namespace yoke::bench

int main(int argc, char** argv) try {
    using namespace yoke::bench;
    request asked;
    CLI::App app(
        "Times yoke's algorithms beside CUB, Boost.Compute, OpenMP and oneTBB, and compares their results.");
    add_options(app, asked);
    CLI11_PARSE(app, argc, argv);
    if (!asked.earlier_path.empty()) return present(read_tsv(asked.earlier_path), asked.chart_path) ? 0 : 1;
    return print_tables(asked) ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
