/// The sweep: every algorithm that CUB has too, by element type, size and kind of data.
#pragma once

#include "algorithms/cells.hpp"
#include "algorithms/contest.hpp"
#include "algorithms/sweep_results.hpp"

namespace yoke::bench {

struct sweep_plan {
    std::vector<std::string> algorithms = algorithm_names();
    std::vector<std::string> types = type_names();
    std::vector<std::string> data = data_names();
    std::vector<std::size_t> sizes;
};

/// One from each band, and no power of two.
std::vector<std::size_t> draw_sizes(std::uint64_t seed);

/// Builds the sweep's kernels in about so many processes. Call it before any use of OpenCL, CUDA or threads.
void prebuild(const sweep_plan& plan, std::size_t processes);

/// Times yoke on the best device beside CUB, or else beside OpenMP where that has the cell. A cell that fails
/// does not end the sweep. Each cell is added to the file at once, unless the path is empty.
sweep_results run_sweep(const contest& rivals, const sweep_plan& plan, const std::string& tsv_path);

} // namespace yoke::bench
