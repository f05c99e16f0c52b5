/// Which numbers are tuned together, on which calls, and by what steps.
#pragma once

#include "algorithm/device/algorithm_form.hpp"
#include "algorithm/tune/workloads.hpp"

namespace yoke::detail {

struct knob_group {
    std::string name;
    kernel_shape shape;

    /// Names as in YOKE_TUNING, where "scan." stands for all that begin so. No knob is in two groups.
    std::vector<std::string> knobs;

    std::vector<workload> searched; ///< What should get faster.
    std::vector<workload> guarded;  ///< What else uses these numbers, and must stay right and as fast.

    bool has_knob(std::string_view knob) const;
};

/// In the order in which they are tuned.
const std::vector<knob_group>& knob_groups();

/// The numbers that differ from `from` by that many `steps`, up or down, of one of the group's knobs. Those
/// that the device cannot run, or that `form` does not use, are left out.
std::vector<tuning> neighbours_of(tuning from, const knob_group& group, int steps, const algorithm_form& form,
                                  const device_facts& device);

/// `numbers`, with the group's knobs as in `source`.
tuning with_knobs_of(tuning numbers, const knob_group& group, tuning source);

/// What turns `from` into `to`, written as in YOKE_TUNING.
std::string changes_between(tuning from, tuning to);

} // namespace yoke::detail
