#pragma once

#include "launch/worker_profile.hpp"
#include "schedule/lineup.hpp"

namespace yoke::detail {

/// Chooses the lineup of one launch, and keeps its outcome among the rates of the first worker added.
class lineup_choice {
public:
    explicit lineup_choice(const launch_shape& shape) : shape_(shape) {}

    /// Adds a worker that can take part, which would leave `spare_cores` to the others.
    void add(worker_state& worker, const worker_settings& in_company, std::size_t spare_cores);

    /// The place among those added of the worker that is to run alone, if one is.
    lineup choose();

    /// Give no time for a launch that was not typical.
    void record(std::optional<seconds> whole_launch) const;

private:
    const launch_shape& shape_;
    worker_state* keeper_ = nullptr;
    std::uint64_t key_ = 0;
    std::vector<double> hoped_;
    lineup chosen_;
};

} // namespace yoke::detail
