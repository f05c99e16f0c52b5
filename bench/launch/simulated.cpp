/// The scheduler on invented workers and a simulated clock: its throughput over the sum of their speeds.
#include "schedule/simulation.hpp"

#include <fmt/core.h>

int main() {
    using namespace yoke::detail;
    constexpr std::size_t groups = 65536;
    const std::pair<const char*, std::vector<double>> teams[]{
        {"8 equal workers", std::vector<double>(8, 1e4)}, {"100:10:1", {1e5, 1e4, 1e3}}};
    fmt::print("{:<32}{:>7}{:>7}{:>7}{:>7}\n", "simulated, uneven work", "ramp", "hump", "step", "noise");
    for (const auto& [name, speeds] : teams) {
        for (const bool knows_rates : {false, true}) {
            fmt::print("{:<32}", fmt::format("{}, {} launch", name, knows_rates ? "second" : "first"));
            for (const workload shape : uneven_workloads) {
                std::vector<simulated_worker> workers = workers_of_speeds(speeds);
                const std::vector<double> costs = costs_of(shape, groups);
                if (knows_rates) remember(simulate(costs, workers), workers);
                fmt::print("{:7.3f}", efficiency(simulate(costs, workers), groups, workers));
            }
            fmt::print("\n");
        }
    }
}
