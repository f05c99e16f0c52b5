#include "algorithms/sweep_results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <sstream>

namespace yoke::bench {
namespace {

constexpr std::string_view tsv_version = "yoke sweep 1";
constexpr std::array<std::string_view, 5> outcome_names{"right", "unchecked", "too large", "wrong", "failed"};

std::string_view name_of(outcome end) {
    return outcome_names.at(static_cast<std::size_t>(end));
}

std::string as_field(std::string text) {
    std::ranges::replace_if(text, [](char letter) { return letter == '\t' || letter == '\n'; }, ' ');
    return text;
}

std::vector<std::string> fields_of(const std::string& line) {
    std::vector<std::string> fields;
    std::istringstream text(line);
    for (std::string field; std::getline(text, field, '\t');) fields.push_back(field);
    return fields;
}

cell_result result_in(const std::vector<std::string>& fields) {
    const auto end =
        static_cast<std::size_t>(std::ranges::find(outcome_names, fields.at(7)) - outcome_names.begin());
    if (end == outcome_names.size()) throw std::invalid_argument("outcome");
    return {{fields[0], fields[1], fields[2]}, std::stoull(fields[3]),    std::stod(fields[4]) * 1e-6,
            std::stod(fields[5]) * 1e-6,       static_cast<outcome>(end), fields.size() > 8 ? fields[8] : ""};
}

struct ratio_summary {
    std::size_t count = 0;
    double log_sum = 0;
    double worst = HUGE_VAL;

    void add(double ratio) {
        ++count;
        log_sum += std::log(ratio);
        worst = std::min(worst, ratio);
    }
    double mean() const { return std::exp(log_sum / static_cast<double>(count)); }
    std::string text() const { return count == 0 ? "" : fmt::format("{:.2f}/{:.2f}", mean(), worst); }
};

/// Of one algorithm, or of "all". Nothing if it has no cells.
void print_bands(const std::vector<cell_result>& timed, const std::string& algorithm) {
    std::map<int, ratio_summary> bands;
    for (const cell_result& each : timed)
        if (algorithm == "all" || each.which.algorithm == algorithm)
            bands[band_of(each.size)].add(each.ratio());
    if (bands.empty()) return;
    fmt::print("{:23}", algorithm);
    for (int band = first_band; band <= last_band; ++band) fmt::print(" {:>9}", bands[band].text());
    fmt::print("\n");
}

void print_ratios(const std::string& peer, std::vector<cell_result> timed) {
    fmt::print("\n{}'s time over yoke's: geometric mean/worst\n{:23}", peer, "elements, about");
    for (int band = first_band; band <= last_band; ++band) fmt::print(" {:>8}{}", "10^", band);
    fmt::print("\n");
    for (const std::string& algorithm : algorithm_names()) print_bands(timed, algorithm);
    print_bands(timed, "all");

    ratio_summary all;
    for (const cell_result& each : timed) all.add(each.ratio());
    fmt::print(
        "\nGeometric mean of {} cells: {:.3f} ({} {:.2f}). Under {:.2f}: {}.\n", all.count, all.mean(),
        all.mean() >= target_for_mean ? "meets" : "MISSES", target_for_mean, target_for_each,
        std::ranges::count_if(timed, [](const cell_result& each) { return each.ratio() < target_for_each; }));

    std::ranges::sort(timed, {}, &cell_result::ratio);
    timed.resize(std::min<std::size_t>(timed.size(), 25));
    fmt::print("\nratio   yoke, us {:>10}\n", peer + ", us");
    for (const cell_result& each : timed)
        fmt::print("{:5.2f} {:10.1f} {:10.1f} {}/{}\n", each.ratio(), each.seconds * 1e6,
                   each.peer_seconds * 1e6, each.which.task(), each.size);
}

std::vector<cell_result> cells_that_are(outcome end, const sweep_results& results) {
    std::vector<cell_result> cells;
    std::ranges::copy_if(results.cells, std::back_inserter(cells),
                         [&](const cell_result& each) { return each.end == end; });
    return cells;
}

void print_examples(const sweep_results& results, outcome end, std::string_view heading, std::size_t most) {
    const std::vector<cell_result> cells = cells_that_are(end, results);
    if (cells.empty()) return;
    fmt::print("\n{}: {} of {} cells\n", heading, cells.size(), results.cells.size());
    for (std::size_t i = 0; i < std::min(most, cells.size()); ++i)
        fmt::print("  {}/{} {:.120}\n", cells[i].which.task(), cells[i].size, as_field(cells[i].note));
}

} // namespace

int band_of(std::size_t size) {
    return std::clamp(static_cast<int>(std::lround(std::log10(static_cast<double>(size)))), first_band,
                      last_band);
}

std::string tsv_head(const sweep_results& results) {
    return fmt::format("{}\t{}\t{}\nalgorithm\ttype\tdata\tsize\tyoke, us\tpeer, us\tratio\toutcome\tnote\n",
                       tsv_version, as_field(results.device), results.peer);
}

std::string tsv_line(const cell_result& result) {
    return fmt::format("{}\t{}\t{}\t{}\t{:.3f}\t{:.3f}\t{:.3f}\t{}\t{}\n", result.which.algorithm,
                       result.which.type, result.which.data, result.size, result.seconds * 1e6,
                       result.peer_seconds * 1e6, result.end == outcome::right ? result.ratio() : 0.0,
                       name_of(result.end), as_field(result.note));
}

sweep_results read_tsv(const std::string& path) {
    std::ifstream file(path);
    std::string line;
    std::getline(file, line);
    const std::vector<std::string> head = fields_of(line);
    if (head.size() != 3 || head[0] != tsv_version)
        throw std::runtime_error(fmt::format(
            "{} does not begin with '{}', a device and a peer; --tsv writes such a file", path, tsv_version));
    sweep_results results{head[1], head[2], {}};
    std::getline(file, line);
    while (std::getline(file, line)) {
        try {
            results.cells.push_back(result_in(fields_of(line)));
        } catch (const std::logic_error&) {
            throw std::runtime_error(fmt::format("{}:{}: '{}' is not a cell as --tsv writes it", path,
                                                 results.cells.size() + 3, line));
        }
    }
    return results;
}

void print_summary(const sweep_results& results) {
    const std::vector<cell_result> timed = cells_that_are(outcome::right, results);
    if (!timed.empty()) print_ratios(results.peer, timed);
    print_examples(results, outcome::unchecked, "No peer here can check or time", 0);
    print_examples(results, outcome::too_large, "Left out, as they do not fit the memory", 1);
    print_examples(results, outcome::wrong, "WRONG", 6);
    print_examples(results, outcome::failed, "FAILED", 3);
}

} // namespace yoke::bench
