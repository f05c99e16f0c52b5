#pragma once

#include "launch/launch_job.hpp"
#include "launch/launch_receipt.hpp"

namespace yoke::detail {

enum class host_memory { allowed, refused };

/// Builds, checks and shares out a launch. One whose data is all on devices is only queued, unless the host
/// has something to do as it ends. Any other has run when this returns, but for copies within its arrays.
launch_receipt start_launch(const launch_job& asked, host_memory rule);

} // namespace yoke::detail
