/// The platform's one device, and the team behind it.
#pragma once

#include "platform/memory_sizes.hpp"
#include "platform/objects.hpp"
#include "team/worker_state.hpp"
#include "yoke/team/team.hpp"

namespace yoke::detail::icd {

cl_platform_id the_platform();
cl_device_id the_device();

inline void require_device(cl_device_id device) {
    require(device == the_device(), CL_INVALID_DEVICE);
}

struct team_device {
    /// Null if there is no device. The first call loads the drivers, but starts no worker.
    static team_device* find();
    /// For calls on objects, which exist only if it does.
    static team_device& get() { return *find(); }

    explicit team_device(const team& members);

    /// Returns when the lead has started, and so have all that have a weight or a limit. Throws if one
    /// cannot.
    void start() const;

    /// With the weights of YOKE_WEIGHTS, and without the workers whose weight is 0.
    const team workers;
    /// The best one. The device has its properties, and it runs whatever is not shared.
    const worker_pin lead;
    /// Whether a second worker has a weight, or is fast enough for a share to pay.
    const bool may_share;
    const bool shares_by_speed; ///< It may, and has no weights.
    const memory_sizes sizes;
    bool has_uneven_groups = false;
    std::size_t memory_limit = SIZE_MAX; ///< Of each worker's pool.

    /// Held while a command uses buffers, images or a driver's kernels. No object of the application's may be
    /// let go under it.
    std::mutex mutex;
};

} // namespace yoke::detail::icd
