#include "algorithms/tables.hpp"

#include "algorithms/chart.hpp"
#include "algorithms/yoke_data.hpp"

#include <fmt/core.h>

#include <fstream>
#include <tuple>

namespace yoke::bench {
namespace {

using maybe = std::optional<double>;

struct goal {
    job what;
    double target = 0; ///< The least ratio of the peer's time to ours; 0 for none.
};

job shrunk(job what, int shrink) {
    what.log2_size = std::min(what.log2_size, std::max(what.log2_size - shrink, 12));
    return what;
}

std::string milliseconds(maybe seconds) {
    return seconds ? fmt::format("{:.4g}", *seconds * 1e3) : "";
}

/// The peer's time over ours, and the target if there is one.
std::string ratio(maybe peer, maybe ours, double target = 0) {
    if (!peer || !ours) return "";
    const std::string text = fmt::format("{:.2f}", *peer / *ours);
    return target == 0
               ? text
               : fmt::format("{} ({} {})", text, *peer / *ours >= target ? "meets" : "MISSES", target);
}

void print_row(const std::vector<std::string>& cells) {
    for (const std::string& cell : cells) fmt::print("| {} ", cell);
    fmt::print("|\n");
    std::fflush(stdout);
}

void print_head(const std::vector<std::string>& cells) {
    fmt::print("\n");
    print_row(cells);
    print_row(std::vector<std::string>(cells.size(), "---"));
}

std::string title_of(const job& what) {
    return fmt::format("{}, 2^{}", what.task, what.log2_size);
}

void print_duel(contest& rivals, entrant ours, entrant peer, const std::vector<goal>& goals, int shrink) {
    if (!rivals.can(ours, "sum") || !rivals.can(peer, "sum")) return;
    print_head({"", fmt::format("{}, ms", name_of(ours)), fmt::format("{}, ms", name_of(peer)), "ratio"});
    for (const goal& each : goals) {
        const job what = shrunk(each.what, shrink);
        const maybe own = rivals.seconds(ours, what);
        const maybe other = rivals.seconds(peer, what);
        print_row({title_of(what), milliseconds(own), milliseconds(other), ratio(other, own, each.target)});
    }
}

/// The pool keeps what a sort has freed, so after one it holds the most that was in use.
void print_sort_memory(const worker& device, std::size_t size) {
    const scoped_team use(device);
    array<std::uint32_t> keys = resident(size, random_words{});
    device.trim();
    sort(keys);
    const memory_usage after = device.memory();
    const double times = static_cast<double>(after.in_use + after.idle) / static_cast<double>(size * 4);
    fmt::print("\nDevice memory for a sort: {:.3f} times the data ({} 2.1).\n", times,
               times <= 2.1 ? "within" : "BEYOND");
}

} // namespace

void print_core_tables(contest& rivals, int shrink) {
    const std::vector<goal> goals{
        {{"a*b+c", 28}, 0.98},      {{"sum", 28}, 0.95},          {{"min", 28}, 0.95},
        {{"copy_if", 28}, 0.95},    {{"inclusive scan", 28}, 1},  {{"sort", 26}, 0.9},
        {{"sort by key", 26}, 0.9}, {{"sort, 64-bit", 26}},       {{"sort by key, 64-bit", 26}},
        {{"sort, float", 26}},      {{"sort by key, float", 26}}, {{"sum", 12}, 0.65},
        {{"upload", 28}, 4}};
    print_head(
        {"", "yoke, ms", "CUB, ms", "ratio", "Boost.Compute, ms", "ratio", "team::all(), ms", "ratio"});
    for (const goal& each : goals) {
        const job what = shrunk(each.what, shrink);
        const maybe ours = rivals.seconds(entrant::best, what);
        const maybe together = rivals.seconds(entrant::whole_team, what);
        const maybe cub = rivals.seconds(entrant::cub, what);
        const maybe boost = rivals.seconds(entrant::boost, what);
        print_row({title_of(what), milliseconds(ours), milliseconds(cub), ratio(cub, ours, each.target),
                   milliseconds(boost), ratio(boost, ours), milliseconds(together),
                   ratio(ours, together, 0.97)});
    }
    print_duel(rivals, entrant::portable, entrant::boost,
               {{{"sum", 28}, 1.5}, {{"inclusive scan", 28}, 1.5}, {{"sort", 26}, 1.5}}, shrink);
    print_duel(rivals, entrant::cpu, entrant::host,
               {{{"sum", 28}, 0.8}, {{"inclusive scan", 28}, 1}, {{"sort", 26}, 2}}, shrink);
    print_sort_memory(rivals.best(), std::size_t{1} << shrunk({"sort", 26}, shrink).log2_size);
}

void print_breadth_table(contest& rivals, int shrink) {
    const int log2_size = shrunk({"", 26}, shrink).log2_size;
    const auto time = [&](entrant who, const char* task) { return rivals.seconds(who, {task, log2_size}); };
    print_head({fmt::format("2^{} elements", log2_size), "yoke, ms", "CUB, ms", "ratio", "Boost.Compute, ms",
                "ratio"});
    std::vector<double> gains;
    const auto print_task = [&](const char* task, double cub_target) {
        const maybe ours = time(entrant::best, task);
        const maybe cub = time(entrant::cub, task);
        const maybe boost = time(entrant::boost, task);
        if (!cub && !boost) time(entrant::host, task); // For its result.
        if (boost) gains.push_back(*boost / *ours);
        print_row({task, milliseconds(ours), milliseconds(cub), ratio(cub, ours, cub_target),
                   milliseconds(boost), ratio(boost, ours, 1)});
    };
    for (const char* task :
         {"histogram", "reduce_by_key", "unique", "partition", "merge", "sort with a comparison"})
        print_task(task, 0.8);
    for (const char* task :
         {"iota",   "gather",    "scatter",       "transform",        "replace",        "adjacent_difference",
          "sum",    "count_if",  "inner_product", "minmax",           "inclusive scan", "all_of",
          "equal",  "is_sorted", "find",          "adjacent_find",    "copy_if",        "reverse",
          "rotate", "sort",      "sort by key",   "set_intersection", "set_union"})
        print_task(task, 0);

    double log_sum = 0;
    for (const double gain : gains) log_sum += std::log(gain);
    if (!gains.empty())
        fmt::print("\nGeometric mean over Boost.Compute, of {} algorithms: {}.\n", gains.size(),
                   ratio(std::exp(log_sum / static_cast<double>(gains.size())), 1, 3));

    print_head({"", "ms", "beside yoke's own", "ms", "ratio"});
    for (const auto& [task, other, target] :
         {std::tuple("quantile", "sort", 2.0), {"reproducible sum", "sum", 0.5}}) {
        const maybe ours = time(entrant::best, task);
        const maybe usual = time(entrant::best, other);
        time(entrant::host, task);
        print_row({task, milliseconds(ours), other, milliseconds(usual), ratio(usual, ours, target)});
    }
}

void print_move_table(contest& rivals, int shrink) {
    std::vector<goal> goals;
    for (const std::string task : {"gather", "scatter"})
        for (const auto& [suffix, kind] : position_patterns) goals.push_back({{task + suffix, 26}, 1});
    for (const char* task : {"set_intersection", "set_union"}) goals.push_back({{task, 26}, 1});
    print_duel(rivals, entrant::best, entrant::boost, goals, shrink);
}

void print_size_table(contest& rivals, int shrink, const std::string& chart_path) {
    const entrant peer = rivals.can(entrant::cub, "sum") ? entrant::cub : entrant::host;
    std::vector<chart_panel> panels;
    std::vector<std::string> head{fmt::format("ms: yoke / {}", name_of(peer))};
    for (const char* task : {"a*b+c", "sum", "inclusive scan", "sort"}) {
        panels.push_back({task, {{"yoke"}, {name_of(peer)}}});
        head.emplace_back(task);
    }
    print_head(head);
    for (int log2_size = 10; log2_size <= 30 - shrink; log2_size += 2) {
        std::vector<std::string> row{fmt::format("2^{}", log2_size)};
        for (chart_panel& panel : panels) {
            const maybe ours = rivals.seconds(entrant::best, {panel.title, log2_size});
            const maybe other = rivals.seconds(peer, {panel.title, log2_size});
            panel.lines[0].points.emplace_back(log2_size, *ours);
            panel.lines[1].points.emplace_back(log2_size, *other);
            row.push_back(milliseconds(ours) + " / " + milliseconds(other));
        }
        print_row(row);
    }
    if (chart_path.empty()) return;
    std::ofstream file(chart_path);
    file << chart_svg("Elements per second, by the number of elements, on " + rivals.best().name(), panels);
    if (!file.flush()) throw std::runtime_error("cannot write " + chart_path);
}

} // namespace yoke::bench
