// Times candidates for src/algorithm/device/tuning.cpp on the best device, through YOKE_TUNING, and prints
// the fastest for each job.
#include "algorithms/measuring.hpp"
#include "algorithms/prebuild.hpp"
#include "algorithms/yoke_data.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <regex>
#include <thread>

namespace yoke::bench {
namespace {

constexpr const char* example = "inclusive scan/u64/random/100000007: scan.warps=8,scan.rows=8";

const task_list& tasks() {
    static const task_list all = yoke_tasks();
    return all;
}

struct candidate {
    std::string task;
    std::size_t size = 0;
    bool portable = false;
    std::string tuning;

    std::string job_name() const { return fmt::format("{}/{}{}", task, size, portable ? " portable" : ""); }
};

/// Lines of the form "TASK[/SIZE][ portable]: TUNING". Those that are empty or begin with # are passed over.
std::vector<candidate> candidates_in(const std::string& path, std::size_t usual_size) {
    const std::regex form(R"(\s*([^:]*?)(?:/([1-9]\d{1,9}))?([ /]portable)?\s*:\s*(.*))");
    std::vector<candidate> candidates;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        if (line.empty() || line[0] == '#') continue;
        std::smatch parts;
        if (!std::regex_match(line, parts, form) || !tasks().contains(parts[1]))
            throw argument_error(
                fmt::format("{}: '{}' names no task and size; write a line like '{}'", path, line, example));
        candidates.push_back(
            {parts[1], parts[2].matched ? std::stoull(parts[2]) : usual_size, parts[3].matched, parts[4]});
    }
    return candidates;
}

trial set_up(const candidate& which) {
    setenv("YOKE_TUNING", which.tuning.c_str(), 1);
    if (which.portable) {
        setenv("YOKE_KERNELS", "portable", 1);
    } else {
        unsetenv("YOKE_KERNELS");
    }
    return tasks().at(which.task)(which.size);
}

/// Puts the built-in numbers before the first candidate for each job.
std::vector<candidate> with_built_in(const std::vector<candidate>& candidates) {
    std::vector<candidate> all;
    for (const candidate& each : candidates) {
        if (std::ranges::count(all, each.job_name(), &candidate::job_name) == 0)
            all.push_back({each.task, each.size, each.portable, ""});
        if (!each.tuning.empty()) all.push_back(each);
    }
    return all;
}

/// Returns whether every candidate that ran gave the result of the first for its task and size.
bool time_all(const std::vector<candidate>& candidates) {
    std::map<std::pair<std::string, std::size_t>, answer> expected;
    std::map<std::string, std::pair<double, std::string>> fastest;
    bool all_agree = true;
    for (const candidate& each : candidates) {
        const std::string line =
            each.job_name() + ": " + (each.tuning.empty() ? "the built-in numbers" : each.tuning);
        try {
            const measurement found = measure(set_up(each));
            const bool agrees =
                agree(found.result, expected.try_emplace({each.task, each.size}, found.result).first->second);
            fmt::print("{:9.4f} ms  {}{}\n", found.seconds * 1e3, line, agrees ? "" : " WRONG");
            auto& best = fastest[each.job_name()];
            if (agrees && (best.second.empty() || found.seconds < best.first)) best = {found.seconds, line};
            all_agree = all_agree && agrees;
        } catch (const error& refusal) {
            fmt::print("  refused     {}: {:.200}\n", line, refusal.what());
        }
        std::fflush(stdout);
    }
    fmt::print("\nFastest:\n");
    for (const auto& [name, best] : fastest)
        if (!best.second.empty()) fmt::print("{:9.4f} ms  {}\n", best.first * 1e3, best.second);
    return all_agree;
}

} // namespace
} // namespace yoke::bench

int main(int argc, char** argv) try {
    using namespace yoke::bench;
    std::string path;
    std::size_t size = std::size_t{1} << 26;
    CLI::App app("Times tuning numbers for yoke's algorithms on the best device.");
    app.add_option(
           "candidates", path,
           fmt::format("A file of lines like '{}'; ' portable' before the colon leaves out PTX", example))
        ->required()
        ->check(CLI::ExistingFile);
    app.add_option("--size", size, "The number of elements, for lines that give none")
        ->check(CLI::Range(2, 1 << 30))
        ->capture_default_str();
    CLI11_PARSE(app, argc, argv);

    setenv("YOKE_DEVICES", "best", 0);
    const std::vector<candidate> candidates = with_built_in(candidates_in(path, size));
    build_side_by_side(candidates.size(), std::thread::hardware_concurrency(), [&](std::size_t i) {
        candidate smaller = candidates[i];
        smaller.size = std::min(smaller.size, largest_prebuilt_size);
        run_once(set_up(smaller));
    });
    return time_all(candidates) ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
