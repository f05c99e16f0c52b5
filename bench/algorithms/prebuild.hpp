#pragma once

#include "algorithms/trial.hpp"

namespace yoke::bench {

/// Kernels are chosen by size, but not differently beyond this one.
inline constexpr std::size_t largest_prebuilt_size = std::size_t{1} << 24;

inline void run_once(const trial& work) {
    work.reset();
    work.run();
    work.result();
}

/// A driver builds one program at a time, so child processes fill the disk cache: process p calls
/// `job(p)`, `job(p + processes)` and so on, with only the best device. Their failures are left for the
/// timed run to report. Call this before any use of OpenCL, CUDA or threads.
void build_side_by_side(std::size_t jobs, std::size_t processes, const std::function<void(std::size_t)>& job);

} // namespace yoke::bench
