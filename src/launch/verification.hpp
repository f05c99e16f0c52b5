#pragma once

#include "launch/team_builds.hpp"

namespace yoke::detail {

/// Runs the launch whole and then in chunks, on copies of its data, and throws `launch_error` at the first
/// difference. Both run on one worker, so that devices that round differently raise no false alarm.
void verify_declarations(const launch_job& job, const launch_shape& shape,
                         std::span<const parameter> parameters);

} // namespace yoke::detail
