#pragma once

#include "algorithm/tune/knob_groups.hpp"
#include "yoke/algorithm/tune.hpp"

#include <chrono>

namespace yoke::detail {

struct knob_search_setting {
    const device_facts& device;
    algorithm_form form; ///< With the numbers to beat.
    const workload_input& small;
    const workload_input& large;
    std::chrono::steady_clock::time_point last_step; ///< From then on, what has been found is only confirmed.
    std::chrono::steady_clock::time_point end;
};

/// Walks from the setting's numbers to faster ones, one knob at a time, and then measures the fastest afresh
/// beside those it began with. The result's `numbers` are the changes to the setting's.
tuned_group search_knobs(const knob_group& group, const knob_search_setting& setting);

} // namespace yoke::detail
