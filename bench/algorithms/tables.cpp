#include "algorithms/tables.hpp"

#include "algorithms/yoke_data.hpp"

#include <fmt/core.h>

#include <thread>
#include <tuple>

namespace yoke::bench {
namespace {

using maybe = std::optional<double>;

struct goal {
    job what;
    double target = 0; ///< The least ratio of the peer's time to ours; 0 for none.
};

constexpr std::size_t large = std::size_t{1} << 28;
constexpr std::size_t medium = std::size_t{1} << 26;
constexpr std::size_t small = std::size_t{1} << 12;

constexpr const char* sum_cell = "sum/f32/random";
constexpr const char* scan_cell = "inclusive scan/u32/random";
constexpr const char* selection_cell = "copy_if/u32/random";
constexpr const char* sort_cell = "sort/u32/random";

job shrunk(job what, int shrink) {
    what.size = std::max(what.size >> shrink, small);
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

void print_duel(contest& rivals, entrant ours, entrant peer, const std::vector<goal>& goals, int shrink) {
    if (!rivals.has(ours) || !rivals.has(peer)) return;
    print_head({"", fmt::format("{}, ms", name_of(ours)), fmt::format("{}, ms", name_of(peer)), "ratio"});
    for (const goal& each : goals) {
        const job what = shrunk(each.what, shrink);
        const maybe own = rivals.seconds(ours, what);
        const maybe other = rivals.seconds(peer, what);
        print_row({what.title(), milliseconds(own), milliseconds(other), ratio(other, own, each.target)});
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
    const std::vector<goal> goals{{{"transform/f32/random", large}, 0.98},
                                  {{sum_cell, large}, 0.95},
                                  {{"min/f32/random", large}, 0.95},
                                  {{selection_cell, large}, 0.95},
                                  {{scan_cell, large}, 1},
                                  {{sort_cell, medium}, 0.9},
                                  {{"sort by key/u32/random", medium}, 0.9},
                                  {{"sort/u64/random", medium}},
                                  {{"sort by key/u64/random", medium}},
                                  {{"sort/f32/random", medium}},
                                  {{"sort by key/f32/random", medium}},
                                  {{sum_cell, small}, 0.65},
                                  {{"upload", large}, 4}};
    print_head(
        {"", "yoke, ms", "CUB, ms", "ratio", "Boost.Compute, ms", "ratio", "team::all(), ms", "ratio"});
    for (const goal& each : goals) {
        const job what = shrunk(each.what, shrink);
        const maybe ours = rivals.seconds(entrant::best, what);
        const maybe together = rivals.seconds(entrant::whole_team, what);
        const maybe cub = rivals.seconds(entrant::cub, what);
        const maybe boost = rivals.seconds(entrant::boost, what);
        print_row({what.title(), milliseconds(ours), milliseconds(cub), ratio(cub, ours, each.target),
                   milliseconds(boost), ratio(boost, ours), milliseconds(together),
                   ratio(ours, together, 0.97)});
    }
    print_duel(rivals, entrant::portable, entrant::boost,
               {{{sum_cell, large}, 1.5}, {{scan_cell, large}, 1.5}, {{sort_cell, medium}, 1.5}}, shrink);
    print_sort_memory(rivals.best(), medium >> shrink);
}

void print_breadth_table(contest& rivals, int shrink) {
    const std::size_t size = shrunk({"", medium}, shrink).size;
    const auto time = [&](entrant who, const char* task) { return rivals.seconds(who, {task, size}); };
    print_head(
        {fmt::format("{} elements", size), "yoke, ms", "CUB, ms", "ratio", "Boost.Compute, ms", "ratio"});
    std::vector<double> gains;
    const auto print_task = [&](const char* task, double cub_target) {
        const maybe ours = time(entrant::best, task);
        const maybe cub = time(entrant::cub, task);
        const maybe boost = time(entrant::boost, task);
        if (!cub && !boost) time(entrant::openmp, task); // For its result.
        if (boost) gains.push_back(*boost / *ours);
        print_row({task, milliseconds(ours), milliseconds(cub), ratio(cub, ours, cub_target),
                   milliseconds(boost), ratio(boost, ours, 1)});
    };
    for (const char* task : {"histogram/f32/random", "reduce_by_key/u32/ordered", "unique/u32/ordered",
                             "partition/u32/random", "merge/u32/random", "sort with a comparison/u32/random"})
        print_task(task, 0.8);
    for (const char* task : {"iota",
                             "gather",
                             "scatter",
                             "transform",
                             "replace",
                             "adjacent difference/u32/random",
                             sum_cell,
                             "count_if",
                             "inner_product",
                             "minmax",
                             scan_cell,
                             "all_of",
                             "equal",
                             "is_sorted",
                             "find",
                             "adjacent_find",
                             selection_cell,
                             "reverse",
                             "rotate",
                             sort_cell,
                             "sort by key/u32/random",
                             "set_intersection",
                             "set_union"})
        print_task(task, 0);

    double log_sum = 0;
    for (const double gain : gains) log_sum += std::log(gain);
    if (!gains.empty())
        fmt::print("\nGeometric mean over Boost.Compute, of {} algorithms: {}.\n", gains.size(),
                   ratio(std::exp(log_sum / static_cast<double>(gains.size())), 1, 3));

    print_head({"", "ms", "beside yoke's own", "ms", "ratio"});
    for (const auto& [task, other, target] :
         {std::tuple("quantile", sort_cell, 2.0), {"reproducible sum", sum_cell, 0.5}}) {
        const maybe ours = time(entrant::best, task);
        const maybe usual = time(entrant::best, other);
        time(entrant::openmp, task);
        print_row({task, milliseconds(ours), other, milliseconds(usual), ratio(usual, ours, target)});
    }
}

void print_move_table(contest& rivals, int shrink) {
    std::vector<goal> goals;
    for (const std::string task : {"gather", "scatter"})
        for (const auto& [suffix, kind] : position_patterns) goals.push_back({{task + suffix, medium}, 1});
    for (const char* task : {"set_intersection", "set_union"}) goals.push_back({{task, medium}, 1});
    print_duel(rivals, entrant::best, entrant::boost, goals, shrink);
}

void print_portable_table(contest& rivals, int shrink) {
    if (!rivals.has(entrant::portable)) fmt::print("\nThere is no GPU to time without PTX.\n");
    std::vector<goal> goals;
    for (const auto& [task, target] : {std::pair(scan_cell, 0.85), {selection_cell, 0.8}, {sort_cell, 0.6}})
        for (const std::size_t size : {30'000'001, 200'000'033}) goals.push_back({{task, size}, target});
    print_duel(rivals, entrant::portable, entrant::best, goals, shrink);
    for (const goal& each : goals) rivals.seconds(entrant::cub, shrunk(each.what, shrink)); // For its result.
}

void print_cpu_table(contest& rivals, int shrink) {
    if (!rivals.has(entrant::cpu)) return fmt::print("\nThere is no CPU device.\n");
    print_head({"", "yoke on the CPU, ms", "OpenMP, ms", "oneTBB, ms", "ratio to the faster"});
    for (const auto& [task, target] :
         {std::pair(sum_cell, 1.0), {scan_cell, 1.2}, {selection_cell, 1.2}, {sort_cell, 3.0}}) {
        for (const std::size_t size : {10'000'019, 100'000'007}) {
            const job what = shrunk({task, size}, shrink);
            const auto time = [&](entrant who) {
                // Idle threads of LLVM's OpenMP spin for 200 ms.
                std::this_thread::sleep_for(std::chrono::milliseconds(220));
                return rivals.seconds(who, what);
            };
            const maybe ours = time(entrant::cpu);
            const maybe openmp = time(entrant::openmp);
            const maybe tbb = time(entrant::tbb);
            print_row({what.title(), milliseconds(ours), milliseconds(openmp), milliseconds(tbb),
                       ratio(tbb ? std::min(openmp, tbb) : openmp, ours, target)});
        }
    }
}

} // namespace yoke::bench
