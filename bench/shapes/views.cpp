/// Sums along axes and expressions of views, beside the libraries of peers.py.
#include "shapes/table.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <sstream>

namespace yoke::bench {
namespace {

struct view_job {
    std::string name;
    std::size_t rows;
    std::size_t columns;
    outcomes peers = {};
};

array<float> result_of(const std::string& job, const array<float>& a) {
    if (job == "column_sums") return sum(a, axis(0));
    if (job == "row_sums") return sum(a, axis(1));
    if (job == "transpose") return a + transpose(a);
    const auto inner = slice(1, -1), before = slice({}, -2), after = slice(2, {});
    return a(before, inner) + a(after, inner) + a(inner, before) + a(inner, after) - 4 * a(inner, inner);
}

/// The script lies beside this program. Its path reaches the shell in a variable, so it needs no quoting.
void ask_python(std::vector<view_job>& jobs) {
    const std::filesystem::path script =
        std::filesystem::canonical("/proc/self/exe").replace_filename("peers.py");
    setenv("YOKE_BENCH_PEERS", script.c_str(), 1);
    std::string command = "python3 \"$YOKE_BENCH_PEERS\" ";
    command += team::current()[0].properties().kind == device_kind::cpu ? "cpu" : "gpu";
    for (const view_job& each : jobs) command += fmt::format(" {}:{}:{}", each.name, each.rows, each.columns);
    std::FILE* const output = popen(command.c_str(), "r");
    if (output == nullptr) throw std::runtime_error("cannot start " + command);
    std::stringstream lines;
    for (int letter = 0; (letter = std::fgetc(output)) != EOF;) lines.put(static_cast<char>(letter));
    if (pclose(output) != 0) fmt::print(stderr, "{} failed, so peers may be missing\n", script.string());
    for (std::string line; std::getline(lines, line);) {
        std::istringstream fields(line);
        std::size_t index = 0;
        outcome peer;
        fields >> index >> peer.who >> peer.seconds;
        for (double sample = 0; fields >> sample;) peer.samples.push_back(sample);
        jobs.at(index).peers.push_back(peer);
    }
}

} // namespace

void time_views(std::size_t side) {
    const std::size_t elements = side * side;
    const std::size_t odd = side * 3 / 4 + 1;
    std::vector<view_job> jobs;
    for (const auto& [rows, columns] : {std::pair(side, side),
                                        {odd, odd},
                                        {elements / 64, 64},
                                        {elements / 7, 7},
                                        {64, elements / 64},
                                        {7, elements / 7}})
        for (const char* name : {"column_sums", "row_sums"}) jobs.push_back({name, rows, columns});
    for (const char* name : {"transpose", "stencil"})
        for (const std::size_t each : {side, odd}) jobs.push_back({name, each, each});
    ask_python(jobs);
    for (const view_job& job : jobs) {
        const auto ours = [&] { // Small whole numbers, so that sums are exact.
            const array<float> a =
                cast<float>((3 * indices(job.rows)(every, new_axis) + indices(job.columns)) % 11) - 5;
            return time_yoke([&] { return result_of(job.name, a); });
        };
        print_job(fmt::format("{} of {} x {}", job.name, job.rows, job.columns), ours, job.peers, 0);
    }
}

} // namespace yoke::bench
