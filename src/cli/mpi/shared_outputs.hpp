#pragma once

#include "cli/held_trace.hpp"
#include "cli/mpi/slicing.hpp"
#include "cli/run/job_data.hpp"

namespace yoke::cli {

/// Collective. Makes all outputs appear whole, or none. Each rank writes its own slice of a .npy file. Rank 0
/// gathers a picture, or what goes to a pipe, and writes it. Its `trace` is one more output, and its `report`
/// is printed last.
void write_shared_outputs(const mpi::cluster& ranks, job_data& data,
                          std::map<std::string, slices_by_rank> slices,
                          const std::optional<held_trace>& trace, std::string_view report);

} // namespace yoke::cli
