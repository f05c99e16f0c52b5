// The tuning sweep: times candidates for src/algorithm/device/tuning.cpp on the best device, through
// YOKE_TUNING, and prints the fastest for each task.
#include "algorithms/measuring.hpp"
#include "algorithms/yoke_data.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <thread>

namespace yoke::bench {
namespace {

struct candidate {
    std::string task;
    std::string tuning;
};

struct tile_sweep {
    const char* task;
    const char* tile;
    std::vector<int> warps;
    std::vector<int> rows;
    std::vector<int> registers{0};
};

std::vector<candidate> usual_candidates() {
    const std::vector<tile_sweep> sweeps{
        {"sum", "reduce", {4, 8, 16}, {2, 4, 8}},
        {"inclusive scan", "scan", {8, 16, 32}, {4, 8, 12}},
        {"copy_if", "copy_if", {8, 16, 32}, {4, 8, 12}},
        {"reduce_by_key", "runs", {4, 8}, {2, 4}},
        {"histogram", "histogram", {8, 16}, {2, 4}},
        {"sort with a comparison", "merge", {4, 8, 16}, {11, 15, 19}},
        {"scatter, shuffled", "binning", {4, 8}, {2, 4}},
        {"gather, shuffled", "indirect", {4, 8}, {2, 4, 8}},
        {"sort", "sort", {8, 12}, {12, 22, 32, 44}, {80, 128}},
        {"sort by key", "pairs", {8, 12}, {12, 22, 32, 44}, {80, 128}},
        {"sort, 64-bit", "wide_sort", {8, 12}, {6, 14, 22, 30}, {128}},
        {"sort by key, 64-bit", "wide_pairs", {8, 12}, {6, 14, 22, 30}, {128}}};
    std::vector<candidate> candidates;
    for (const tile_sweep& sweep : sweeps)
        for (const int warps : sweep.warps)
            for (const int rows : sweep.rows)
                for (const int registers : sweep.registers)
                    candidates.push_back(
                        {sweep.task, fmt::format("{0}.warps={1},{0}.rows={2},{0}.registers={3}", sweep.tile,
                                                 warps, rows, registers)});
    return candidates;
}

/// Lines of the form "task: tuning".
std::vector<candidate> candidates_in(const std::string& path) {
    std::vector<candidate> candidates;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        const std::size_t colon = line.find(':');
        if (colon != std::string::npos) candidates.push_back({line.substr(0, colon), line.substr(colon + 1)});
    }
    return candidates;
}

trial set_up(const candidate& which, std::size_t size) {
    static const task_list tasks = yoke_tasks();
    if (!tasks.contains(which.task)) throw argument_error("there is no task '" + which.task + "'");
    setenv("YOKE_TUNING", which.tuning.c_str(), 1);
    return tasks.at(which.task)(size);
}

/// A driver builds one program at a time, so several processes fill the disk cache first.
void build_side_by_side(const std::vector<candidate>& candidates) {
    const std::size_t processes =
        std::min<std::size_t>(std::thread::hardware_concurrency(), candidates.size() / 2);
    for (std::size_t process = 0; process < processes; ++process) {
        if (fork() != 0) continue;
        for (std::size_t i = process; i < candidates.size(); i += processes) {
            try {
                const trial work = set_up(candidates[i], 1 << 17);
                work.reset();
                work.run();
            } catch (const error&) { // NOLINT(bugprone-empty-catch): the timed run reports it.
            }
        }
        std::exit(0);
    }
    while (wait(nullptr) > 0) continue;
}

/// Returns whether every candidate that ran gave the result of the built-in numbers.
bool sweep(const std::vector<candidate>& candidates, std::size_t size) {
    std::map<std::string, measurement> built_in;
    std::map<std::string, std::pair<double, std::string>> fastest;
    bool all_agree = true;
    for (const candidate& each : candidates) {
        if (!built_in.contains(each.task)) {
            built_in[each.task] = measure(set_up({each.task, ""}, size));
            fastest[each.task] = {built_in[each.task].seconds, "the built-in numbers"};
            fmt::print("{:9.4f} ms  {}: the built-in numbers\n", built_in[each.task].seconds * 1e3,
                       each.task);
        }
        try {
            const measurement found = measure(set_up(each, size));
            const bool agrees = agree(found.result, built_in[each.task].result);
            fmt::print("{:9.4f} ms  {}: {}{}\n", found.seconds * 1e3, each.task, each.tuning,
                       agrees ? "" : " WRONG");
            if (agrees) fastest[each.task] = std::min(fastest[each.task], {found.seconds, each.tuning});
            all_agree = all_agree && agrees;
        } catch (const error& refusal) {
            fmt::print("  refused     {}: {}: {:.200}\n", each.task, each.tuning, refusal.what());
        }
        std::fflush(stdout);
    }
    fmt::print("\nFastest:\n");
    for (const auto& [task, best] : fastest)
        fmt::print("{:9.4f} ms  {}: {}\n", best.first * 1e3, task, best.second);
    return all_agree;
}

} // namespace
} // namespace yoke::bench

int main(int argc, char** argv) try {
    std::string path;
    int log2_size = 26;
    CLI::App app("Times tuning numbers for yoke's algorithms on the best device.");
    app.add_option("candidates", path, "A file of lines like 'sort: sort.warps=12,sort.rows=20'")
        ->check(CLI::ExistingFile);
    app.add_option("--log2-size", log2_size, "The number of elements")
        ->check(CLI::Range(10, 30))
        ->capture_default_str();
    CLI11_PARSE(app, argc, argv);

    setenv("YOKE_DEVICES", "best", 0);
    const auto candidates = path.empty() ? yoke::bench::usual_candidates() : yoke::bench::candidates_in(path);
    yoke::bench::build_side_by_side(candidates);
    return yoke::bench::sweep(candidates, std::size_t{1} << log2_size) ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
