#pragma once

#include "schedule/scheduler.hpp"
#include "schedule/trial.hpp"

#include <cstdint>
#include <limits>
#include <vector>

namespace yoke::detail {

/// An invented device. It works on one chunk at a time; the latencies of chunks in flight overlap.
struct simulated_worker {
    double speed = 1; ///< units of cost per second
    worker_profile profile;
    seconds ready_at = 0;
    std::size_t refuses_after = std::numeric_limits<std::size_t>::max(); ///< this many chunks
    seconds first_use = 0; ///< what its first chunk takes on top, unforeseen

    /// Set for a worker that is expected to be far slower: it joins only once its trial is due.
    std::optional<trial_outlook> reserve = std::nullopt;
};

struct simulated_launch {
    seconds duration = 0;
    bool finished = false;
    std::vector<std::vector<index_range>> chunks; ///< by worker
    std::vector<std::optional<pace>> measured;

    std::size_t groups_of(std::size_t worker) const;
};

/// Runs a launch whose group `i` costs `costs[i]` on a simulated clock.
simulated_launch simulate(const std::vector<double>& costs, const std::vector<simulated_worker>& workers);

/// Gives each worker the pace that it showed in `launch`, as a later launch would find it.
void remember(const simulated_launch& launch, std::vector<simulated_worker>& workers);

enum class workload { even, ramp, hump, step, noise };
inline constexpr workload uneven_workloads[]{workload::ramp, workload::hump, workload::step, workload::noise};

/// Costs with a mean of 1. In the uneven workloads the dearest group costs 10 to 50 times the cheapest.
std::vector<double> costs_of(workload shape, std::size_t groups, std::uint32_t seed = 1);

/// The throughput of `launch` over the sum of the workers' speeds.
double efficiency(const simulated_launch& launch, std::size_t groups,
                  const std::vector<simulated_worker>& workers);

/// Workers of these speeds, in groups per second, with the latency that real devices have.
std::vector<simulated_worker> workers_of_speeds(const std::vector<double>& speeds);

} // namespace yoke::detail
