#pragma once

#include "yoke/team/team.hpp"

#include <stdexcept>
#include <vector>

namespace yoke::test {

/// The best `count` workers: three PoCL devices in CI, and where there is a GPU, that and PoCL's.
inline team best_workers(std::size_t count) {
    const team all = team::all();
    if (all.size() < count) throw std::runtime_error("the tests need three devices; is POCL_DEVICES set?");
    return team(std::vector<worker>(all.begin(), all.begin() + count));
}

/// One worker for each weight, best first.
inline team weighted_workers(const std::vector<double>& weights) {
    return best_workers(weights.size()).with_weights(weights);
}

/// Teams of one, two and three workers with unequal shares.
inline std::vector<team> teams_of_one_to_three() {
    return {weighted_workers({1}), weighted_workers({3, 1}), weighted_workers({1, 2, 4})};
}

} // namespace yoke::test
