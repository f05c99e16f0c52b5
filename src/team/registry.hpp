#pragma once

#include "discover/selection.hpp"
#include "team/worker_state.hpp"
#include "yoke/discover/device_filter.hpp"
#include "yoke/team/team.hpp"

namespace yoke::detail {

/// The one built-in worker of each of `devices`, made on first use. None is started.
std::vector<worker> workers_for(const std::vector<found_device>& devices);

/// Their team, with each worker starting in the background.
team starting_team_of(const std::vector<found_device>& devices);

/// Registers a new worker once it has started. If it cannot start, this throws and nothing is kept.
worker enrol_worker(worker_state::origin from);

std::vector<ocl::device> handles_of(const std::vector<found_device>& found);

/// Those of `candidates` that `filter` keeps. Rather than return none it throws `no_device`, with each
/// reason.
std::vector<ocl::device> kept_or_fail(const ocl::device_filter& filter,
                                      const std::vector<ocl::device>& candidates);

} // namespace yoke::detail
