#pragma once

#include "launch/placement.hpp"
#include "schedule/scheduler.hpp"

namespace yoke::detail {

/// How a worker should be driven through one launch. The scheduler's groups are the launch's layers.
struct worker_settings {
    worker_profile profile;
    std::uint64_t rate_key = 0;    ///< launches with equal keys are expected to go equally fast
    std::size_t feeding_cores = 0; ///< the host cores that keep this device busy
    std::size_t cut_multiple = 1;  ///< of the layers at which its chunks can be used in place
};

/// The fewest layers that keep all of the device busy.
std::size_t layers_that_fill(const device_facts& device, const launch_shape& shape);

enum class company { alone, with_others };

worker_settings settings_for(const launch_job& job, const launch_shape& shape, launch_mode mode,
                             worker_state& worker, std::span<const placed_argument> placements,
                             company setting);

} // namespace yoke::detail
