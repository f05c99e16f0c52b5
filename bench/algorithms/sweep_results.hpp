/// What a sweep found, and its forms: a file of tab-separated values, a summary and a heat map.
#pragma once

#include "algorithms/cells.hpp"

namespace yoke::bench {

/// A size is in the band of the power of ten that is nearest on a logarithmic scale.
inline constexpr int first_band = 2;
inline constexpr int last_band = 9;
int band_of(std::size_t size);

/// Targets for the peer's time over ours.
inline constexpr double target_for_each = 0.9;
inline constexpr double target_for_mean = 1.2;

enum class outcome { right, unchecked, too_large, wrong, failed };

struct cell_result {
    cell which;
    std::size_t size = 0;
    double seconds = 0;
    double peer_seconds = 0;
    outcome end = outcome::unchecked;
    std::string note;

    /// Only if the outcome is `right`.
    double ratio() const { return peer_seconds / seconds; }
    bool is_fault() const { return end == outcome::wrong || end == outcome::failed; }
};

struct sweep_results {
    std::string device;
    std::string peer;
    std::vector<cell_result> cells;
};

std::string tsv_head(const sweep_results& results);
std::string tsv_line(const cell_result& result);
sweep_results read_tsv(const std::string& path);

void print_summary(const sweep_results& results);

/// One square for each algorithm, type and band, coloured by its worst ratio.
std::string heat_map_svg(const sweep_results& results);

} // namespace yoke::bench
