#pragma once

#include "algorithm/runs/prefix_sums.hpp"
#include "algorithm/runs/run_passes.hpp"

namespace yoke::detail {

/// The scan of a job that has elements. `keys` are those of its expression, or null. All pieces but the last
/// are read twice: first for their totals, so that each then knows where to start.
storage_ptr scan_pieces(const run_job& job, const graph& keys, scan_kind kind);

} // namespace yoke::detail
