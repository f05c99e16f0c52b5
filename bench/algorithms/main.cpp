// yoke's algorithms beside CUB, Boost.Compute and OpenMP. Times are wall-clock around a public call and its
// wait. A ratio is the peer's time over ours; for team::all() it is the best device's time over the team's.
#include "algorithms/tables.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

int main(int argc, char** argv) try {
    using namespace yoke::bench;
    std::vector<std::string> tables{"core", "breadth", "moves", "sizes"};
    std::string chart_path;
    int shrink = -1;
    CLI::App app("Times yoke's algorithms beside CUB, Boost.Compute and OpenMP, and compares their results.");
    app.add_option("tables", tables, "Which tables to print")
        ->check(CLI::IsMember(tables))
        ->capture_default_str();
    app.add_option("--chart", chart_path, "Write the table of sizes to this file as an SVG chart");
    app.add_option("--shrink", shrink, "Halve all sizes this many times (default: to fit the device)")
        ->check(CLI::Range(0, 20));
    CLI11_PARSE(app, argc, argv);

    contest rivals;
    const yoke::worker_properties device = rivals.best().properties();
    if (shrink < 0)
        shrink = device.kind == yoke::device_kind::cpu ? 6 : device.memory_bytes >> 35 == 0 ? 3 : 0;
    fmt::print("{}, driver {}\n", device.name, device.driver_version);
    for (const std::string& table : tables) {
        if (table == "core") print_core_tables(rivals, shrink);
        if (table == "breadth") print_breadth_table(rivals, shrink);
        if (table == "moves") print_move_table(rivals, shrink);
        if (table == "sizes") print_size_table(rivals, shrink, chart_path);
    }
    for (const std::string& name : rivals.unchecked()) fmt::print("No peer here can check {}.\n", name);
    for (const std::string& text : rivals.disagreements()) fmt::print("WRONG: {}.\n", text);
    if (!rivals.disagreements().empty()) return 1;
    fmt::print("\nAll results that were compared agree.\n");
    return 0;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
