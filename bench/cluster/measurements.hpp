/// What the ranks of one `mpirun` measure together. Each checks its results, and returns figures on rank 0.
#pragma once

#include <yoke/mpi.hpp>

#include <vector>

namespace yoke::bench {

/// Work-items per second of a compute-bound kernel: on rank 0 alone, on each rank by itself at once, over the
/// cluster with the data on rank 0, and with it spread. Then rank 0's compute units, the cores that it kept
/// busy when alone, and the seconds of its smallest launch, of the cluster's, and that each chunk costs a
/// rank.
std::vector<double> measure_speed(const mpi::cluster& ranks);

/// The peak memory of the largest rank in bytes, after a stencil over 1 GiB of spread data.
std::vector<double> measure_memory(const mpi::cluster& ranks);

/// The one-way seconds of a small message. Then, for stencils that compute for 0, 1 and 3 times `seconds`,
/// the seconds of a step: on each rank by itself, with `mpi::enqueue`, and with `mpi::run`.
std::vector<double> measure_overlap(const mpi::cluster& ranks, double seconds);

/// Between ranks 0 and 1: the one-way seconds of a small message, and the bytes per second of a large one.
std::vector<double> measure_messages();

} // namespace yoke::bench
