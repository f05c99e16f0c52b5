#include "cli/text_table.hpp"
#include "cli/trace/reports.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace yoke::cli {
namespace {

/// Past this many, pairs of workers are not compared.
constexpr std::size_t most_compared_workers = 32;

/// The times at which any of some events went on. They must be added by start.
class time_set {
public:
    void add(time_span more) {
        if (!spans_.empty() && more.start <= spans_.back().end)
            spans_.back().end = std::max(spans_.back().end, more.end);
        else
            spans_.push_back(more);
    }

    std::int64_t length() const { return overlap_with(*this); }

    std::int64_t overlap_with(const time_set& other) const {
        std::int64_t both = 0;
        for (auto a = spans_.begin(), b = other.spans_.begin();
             a != spans_.end() && b != other.spans_.end();) {
            both += std::max<std::int64_t>(std::min(a->end, b->end) - std::max(a->start, b->start), 0);
            ++(a->end < b->end ? a : b);
        }
        return both;
    }

private:
    std::vector<time_span> spans_;
};

struct traffic {
    time_set time;
    std::uint64_t bytes = 0;
};

struct worker_times {
    time_set busy;
    time_set kernels;
    time_set transfers;
    std::map<std::string, traffic> traffic_by_kind;
};

using times_by_worker = std::map<std::uint64_t, worker_times>;

times_by_worker times_of_workers(const recording& traced) {
    times_by_worker workers;
    for (const traced_event& event : traced.events) {
        if (!event.is_command()) continue;
        worker_times& times = workers[event.process];
        times.busy.add(event.time);
        if (event.kind == "kernel") times.kernels.add(event.time);
        if (event.is_transfer()) times.transfers.add(event.time);
        if (event.bytes == 0 || event.has_outcome) continue;
        times.traffic_by_kind[event.kind].time.add(event.time);
        times.traffic_by_kind[event.kind].bytes += event.bytes;
    }
    return workers;
}

/// Nothing if there is only the heading row.
std::string titled_table(std::string_view title, const std::vector<table_row>& rows) {
    return rows.size() < 2 ? "" : fmt::format("\n{}\n{}", title, aligned(rows, "  "));
}

std::string time_by_name(const recording& traced) {
    struct total {
        std::int64_t count = 0;
        std::int64_t time = 0;
        std::int64_t longest = 0;
    };
    std::map<std::pair<std::string, std::string>, total> totals;
    for (const traced_event& event : traced.events) {
        total& sum = totals[{event.kind, event.name}];
        ++sum.count;
        sum.time += std::min(event.time.length(), INT64_MAX - sum.time);
        sum.longest = std::max(sum.longest, event.time.length());
    }
    std::vector<std::pair<std::pair<std::string, std::string>, total>> ranked(totals.begin(), totals.end());
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& each) { return each.second.time; });
    std::vector<table_row> rows{{"total", "count", "mean", "longest", "kind", "name"}};
    for (const auto& [key, sum] : ranked)
        rows.push_back({duration_text(sum.time), std::to_string(sum.count),
                        duration_text(sum.time / sum.count), duration_text(sum.longest),
                        on_one_line(key.first), on_one_line(key.second)});
    return titled_table("Time by name", rows);
}

std::string busy_and_idle(const recording& traced, const times_by_worker& workers) {
    time_span all_commands{INT64_MAX, 0};
    for (const traced_event& event : traced.events)
        if (event.is_command())
            all_commands = {std::min(all_commands.start, event.time.start),
                            std::max(all_commands.end, event.time.end)};
    if (workers.empty()) return "";
    std::vector<table_row> rows{{"busy", "idle", "share", "kernels", "transfers", "both at once", "worker"}};
    for (const auto& [process, times] : workers) {
        const std::int64_t busy = times.busy.length();
        const double share =
            static_cast<double>(busy) / static_cast<double>(std::max<std::int64_t>(all_commands.length(), 1));
        rows.push_back({duration_text(busy), duration_text(all_commands.length() - busy),
                        fmt::format("{:.0f}%", 100 * share), duration_text(times.kernels.length()),
                        duration_text(times.transfers.length()),
                        duration_text(times.kernels.overlap_with(times.transfers)),
                        traced.name_of_process(process)});
    }
    return titled_table(fmt::format("Workers, in the {} from the first command to the last",
                                    duration_text(all_commands.length())),
                        rows);
}

std::string overlaps(const recording& traced, const times_by_worker& workers) {
    if (workers.size() > most_compared_workers)
        return fmt::format("\nOverlaps are shown for up to {} workers, and there are {}.\n",
                           most_compared_workers, workers.size());
    std::vector<table_row> rows{{"both busy", "workers"}};
    for (auto a = workers.begin(); a != workers.end(); ++a)
        for (auto b = std::next(a); b != workers.end(); ++b)
            rows.push_back({duration_text(a->second.busy.overlap_with(b->second.busy)),
                            traced.name_of_process(a->first) + " and " + traced.name_of_process(b->first)});
    return titled_table("Overlaps", rows);
}

std::string bandwidth(const recording& traced, const times_by_worker& workers) {
    std::vector<table_row> rows{{"rate", "bytes", "time", "kind", "worker"}};
    for (const auto& [process, times] : workers) {
        for (const auto& [kind, moved] : times.traffic_by_kind) {
            const std::int64_t time = moved.time.length();
            const double rate =
                static_cast<double>(moved.bytes) / static_cast<double>(std::max<std::int64_t>(time, 1));
            rows.push_back({time == 0 ? "-" : fmt::format("{:.2f} GB/s", rate), bytes_text(moved.bytes),
                            duration_text(time), on_one_line(kind), traced.name_of_process(process)});
        }
    }
    return titled_table("Bandwidth", rows);
}

} // namespace

std::string summary_text(const recording& traced) {
    const times_by_worker workers = times_of_workers(traced);
    std::string text =
        fmt::format("{} events in {}\n", traced.events.size(), duration_text(traced.extent().length())) +
        time_by_name(traced) + busy_and_idle(traced, workers) + overlaps(traced, workers) +
        bandwidth(traced, workers);
    if (const auto failed = std::ranges::count_if(traced.events, &traced_event::has_outcome))
        text += fmt::format("\nEvents that failed or had not ended: {}. The file has each one's outcome.\n",
                            failed);
    if (const auto rough = std::ranges::count_if(traced.events, &traced_event::is_timed_by_host))
        text += fmt::format(
            "\nCommands timed by the host, to within 1 ms: {}. YOKE_TRACE_CLOCK=device asks the drivers.\n",
            rough);
    return text;
}

std::string four_column_table(const recording& traced) {
    const auto first = std::ranges::find_if(traced.events, &traced_event::is_command);
    std::string text;
    for (const traced_event& event : traced.events)
        if (event.is_command())
            text += fmt::format("{}, queue {}\t{}\t{}\t{}\n", traced.name_of_process(event.process),
                                event.thread, event.time.start - first->time.start,
                                event.time.end - first->time.start, on_one_line(event.name));
    return text;
}

} // namespace yoke::cli
