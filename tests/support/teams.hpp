#pragma once

#include "yoke/ocl/context.hpp"
#include "yoke/team/team.hpp"

#include <stdexcept>
#include <vector>

namespace yoke::test {

/// The best `count` workers: three PoCL devices in CI, and where there is a GPU, that and PoCL's. Where the
/// devices are too few, contexts of their own on the best one make up the number.
///
/// All workers have started by then. One that did so in the background would add its calls to a test's
/// counts, and might meet the test's fault.
inline team best_workers(std::size_t count) {
    const team all = team::all();
    std::vector<worker> members(all.begin(), all.end());
    for (const worker& each : members) each.context();
    if (members.size() < count) {
        static const team more =
            team::of(std::vector{ocl::context(all[0].device()), ocl::context(all[0].device())});
        members.insert(members.end(), more.begin(), more.end());
    }
    if (members.size() < count) throw std::runtime_error("the tests have no more than three workers");
    members.erase(members.begin() + static_cast<std::ptrdiff_t>(count), members.end());
    return team(std::move(members));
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
