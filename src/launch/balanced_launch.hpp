/// Launches on arrays whose shares follow the workers' speed.
#pragma once

#include "launch/launch_start.hpp"

namespace yoke::detail {

/// Whether the launch has split arrays, and its team has no weights and several workers of comparable speed.
bool may_be_balanced(const launch_job& asked);

/// Starts or repeats such a launch under the weights of its arrays' `loop_balance`, which act as a team's own
/// would.
std::shared_ptr<launch_receipt> start_balanced(const launch_job& asked, launch_call call);

} // namespace yoke::detail
