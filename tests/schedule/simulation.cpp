#include "simulation.hpp"

#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <random>

namespace yoke::detail {
namespace {

class simulator {
public:
    simulator(const std::vector<double>& costs, const std::vector<simulated_worker>& workers)
        : workers_(workers), plan_(costs.size(), workers.size()), cost_before_(costs.size() + 1),
          free_at_(workers.size()) {
        std::partial_sum(costs.begin(), costs.end(), cost_before_.begin() + 1);
        launch_.chunks.resize(workers.size());
        for (std::size_t worker = 0; worker < workers.size(); ++worker)
            if (workers[worker].reserve)
                reserves_.emplace(worker, *workers[worker].reserve);
            else
                events_.emplace(workers[worker].ready_at, event{worker, std::nullopt});
    }

    simulated_launch run() {
        while (!plan_.is_done() && !events_.empty()) {
            const seconds now = events_.begin()->first;
            while (!events_.empty() && events_.begin()->first == now) {
                const auto [worker, chunk] = events_.extract(events_.begin()).mapped();
                chunk ? plan_.finish(worker, *chunk, now) : plan_.join(worker, workers_[worker].profile);
            }
            admit_reserves(now);
            while (offer_to_each(now)) {
            }
            launch_.duration = now;
        }
        launch_.finished = plan_.is_done();
        for (std::size_t worker = 0; worker < workers_.size(); ++worker)
            launch_.measured.push_back(plan_.measured(worker));
        return launch_;
    }

private:
    struct event {
        std::size_t worker;
        std::optional<index_range> finished_chunk; ///< nothing when the worker joins
    };

    void admit_reserves(seconds now) {
        std::erase_if(reserves_, [&](const auto& reserve) {
            trial_outlook outlook = reserve.second;
            outlook.elapsed = now;
            outlook.time_left = plan_.time_left(now);
            if (!is_trial_due(outlook)) return false;
            plan_.join(reserve.first, workers_[reserve.first].profile);
            return true;
        });
    }

    bool offer_to_each(seconds now) {
        bool taken = false;
        for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
            const std::optional<index_range> chunk = plan_.next_chunk(worker, now);
            if (chunk) start(worker, *chunk, now);
            taken = taken || chunk;
        }
        return taken;
    }

    void start(std::size_t worker, index_range chunk, seconds now) {
        const simulated_worker& device = workers_[worker];
        if (launch_.chunks[worker].size() >= device.refuses_after) {
            plan_.retire(worker);
            plan_.give_back(worker, chunk, now);
            return;
        }
        const seconds setup = launch_.chunks[worker].empty() ? device.profile.setup + device.first_use : 0;
        if (launch_.chunks[worker].empty() && device.first_use > 0) plan_.disregard_chunks_in_flight(worker);
        free_at_[worker] = std::max(free_at_[worker], now + device.profile.latency + setup) +
                           (cost_before_[chunk.end] - cost_before_[chunk.begin]) / device.speed;
        events_.emplace(free_at_[worker], event{worker, chunk});
        launch_.chunks[worker].push_back(chunk);
    }

    const std::vector<simulated_worker>& workers_;
    scheduler plan_;
    std::vector<double> cost_before_;
    std::vector<seconds> free_at_;
    std::multimap<seconds, event> events_;
    std::map<std::size_t, trial_outlook> reserves_;
    simulated_launch launch_;
};

} // namespace

std::size_t simulated_launch::groups_of(std::size_t worker) const {
    std::size_t groups = 0;
    for (const index_range& chunk : chunks[worker]) groups += chunk.size();
    return groups;
}

simulated_launch simulate(const std::vector<double>& costs, const std::vector<simulated_worker>& workers) {
    return simulator(costs, workers).run();
}

void remember(const simulated_launch& launch, std::vector<simulated_worker>& workers) {
    for (std::size_t worker = 0; worker < workers.size(); ++worker)
        if (launch.measured[worker]) workers[worker].profile.remembered = launch.measured[worker];
}

std::vector<double> costs_of(workload shape, std::size_t groups, std::uint32_t seed) {
    std::mt19937 random(seed);
    std::vector<double> costs(groups, 1);
    for (std::size_t i = 0; i < groups; ++i) {
        const double place = static_cast<double>(i) / static_cast<double>(groups);
        if (shape == workload::ramp) costs[i] = 1 + 19 * place;
        if (shape == workload::hump) costs[i] = 1 + 49 * std::pow(std::sin(std::numbers::pi * place), 4);
        if (shape == workload::step) costs[i] = place < 0.7 ? 1 : 10;
        if (shape == workload::noise) costs[i] = 1 + static_cast<double>(random() % 50);
    }
    const double mean = std::accumulate(costs.begin(), costs.end(), 0.0) / static_cast<double>(groups);
    for (double& cost : costs) cost /= mean;
    return costs;
}

double efficiency(const simulated_launch& launch, std::size_t groups,
                  const std::vector<simulated_worker>& workers) {
    double speed = 0;
    for (const simulated_worker& worker : workers) speed += worker.speed;
    return static_cast<double>(groups) / launch.duration / speed;
}

std::vector<simulated_worker> workers_of_speeds(const std::vector<double>& speeds) {
    std::vector<simulated_worker> workers;
    workers.reserve(speeds.size());
    for (const double speed : speeds) workers.push_back({speed, {.latency = 60e-6, .depth = 2}});
    return workers;
}

} // namespace yoke::detail
