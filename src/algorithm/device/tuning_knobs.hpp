#pragma once

#include "algorithm/device/tuning.hpp"

#include <string>
#include <vector>

namespace yoke::detail {

/// One of the numbers, under its name in YOKE_TUNING.
struct tuning_knob {
    std::string name;
    std::size_t* value;
    std::size_t least;
    std::size_t most;
};

/// All of them, always in the same order.
std::vector<tuning_knob> knobs_of(tuning& numbers);

} // namespace yoke::detail
