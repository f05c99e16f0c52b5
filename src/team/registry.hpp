#pragma once

#include "discover/selection.hpp"
#include "team/worker_state.hpp"
#include "yoke/team/team.hpp"

namespace yoke::detail {

/// The one built-in worker of each of `devices`, made on first use. None is started.
std::vector<worker> workers_for(const std::vector<found_device>& devices);

/// Their team, with each worker starting in the background.
team starting_team_of(const std::vector<found_device>& devices);

/// Registers a new worker once it has started. If it cannot start, this throws and nothing is kept.
worker enrol_worker(worker_state::origin from);

} // namespace yoke::detail
