#include "algorithms/sweep.hpp"

#include "algorithms/prebuild.hpp"
#include "algorithms/yoke_data.hpp"

#include <fmt/core.h>

#include <bit>
#include <fstream>
#include <random>
#include <set>

namespace yoke::bench {
namespace {

std::vector<cell> cells_of(const sweep_plan& plan, const std::string& type) {
    std::vector<cell> cells;
    for (const std::string& algorithm : plan.algorithms)
        for (const std::string& data : data_names_for(algorithm))
            if (std::ranges::count(plan.data, data) != 0) cells.push_back({algorithm, type, data});
    return cells;
}

cell_result run_cell(const contest& rivals, entrant peer, const cell& which, std::size_t size) {
    cell_result found;
    found.which = which;
    found.size = size;
    const job what{which.task(), size};
    entrant running = entrant::best;
    const auto fail = [&](outcome how, const std::exception& why) {
        found.end = how;
        found.note = fmt::format("{}: {}", name_of(running), why.what());
    };
    try {
        const measurement ours = rivals.run(running, what, brisk);
        found.seconds = ours.seconds;
        if (!rivals.can(peer, what.task)) return found;
        running = peer;
        const measurement theirs = rivals.run(running, what, brisk);
        found.peer_seconds = theirs.seconds;
        found.end = agree(ours.result, theirs.result) ? outcome::right : outcome::wrong;
        // A machine's pace changes by a fifth from one millisecond to the next, so short cells get more
        // turns.
        for (int turn = 1; turn < 3 && theirs.seconds < 100e-6; ++turn) {
            found.seconds = std::min(found.seconds, rivals.run(running = entrant::best, what, brisk).seconds);
            found.peer_seconds =
                std::min(found.peer_seconds, rivals.run(running = peer, what, brisk).seconds);
        }
    } catch (const out_of_memory& why) {
        fail(outcome::too_large, why);
    } catch (const std::bad_alloc& why) {
        fail(outcome::too_large, why);
    } catch (const std::exception& why) {
        fail(outcome::failed, why);
    }
    return found;
}

} // namespace

std::vector<std::size_t> draw_sizes(std::uint64_t seed) {
    std::mt19937_64 random(seed);
    std::vector<std::size_t> sizes;
    for (int band = first_band; band <= last_band; ++band) {
        const double low = std::max<double>(band - 0.49, first_band);
        const double high = std::min<double>(band + 0.49, last_band);
        const double fraction = std::ldexp(static_cast<double>(random() >> 11), -53);
        const auto size = static_cast<std::size_t>(std::ceil(std::pow(10, low + (high - low) * fraction)));
        sizes.push_back(std::has_single_bit(size) ? size + 1 : size);
    }
    return sizes;
}

void prebuild(const sweep_plan& plan, std::size_t processes) {
    std::set<std::size_t> sizes;
    for (const std::size_t size : plan.sizes) sizes.insert(std::min(size, largest_prebuilt_size + 1));
    std::vector<cell> cells;
    for (const std::string& algorithm : plan.algorithms)
        for (const std::string& type : plan.types) cells.push_back({algorithm, type, "random"});

    // Each process then keeps to one type, and so builds one kernel for its inputs.
    const std::size_t types = plan.types.size();
    if (processes > types) processes = (processes + types - 1) / types * types;
    const task_list tasks = yoke_tasks();
    build_side_by_side(cells.size(), processes, [&](std::size_t i) {
        for (const std::size_t size : sizes) run_once(tasks.at(cells[i].task())(size));
    });
}

sweep_results run_sweep(const contest& rivals, const sweep_plan& plan, const std::string& tsv_path) {
    const entrant peer = rivals.has(entrant::cub) ? entrant::cub : entrant::openmp;
    const worker& device = rivals.best();
    sweep_results results{device.name(), name_of(peer), {}};
    std::ofstream file;
    const auto record = [&](const std::string& text) {
        if (!tsv_path.empty() && !(file << text << std::flush))
            throw std::runtime_error("cannot write " + tsv_path);
    };
    if (!tsv_path.empty()) file.open(tsv_path);
    record(tsv_head(results));

    // The other half is the peer's. Sizes rise, so that its arena seldom grows.
    const std::size_t usual_limit = device.memory().limit;
    device.limit_memory(std::min(usual_limit, device.properties().memory_bytes / 2));
    for (const std::string& type : plan.types) // Loading the kernels disturbs the first cells.
        for (const cell& which : cells_of(plan, type))
            run_cell(rivals, peer, which, std::ranges::min(plan.sizes));
    for (const std::size_t size : std::set(plan.sizes.begin(), plan.sizes.end())) {
        for (const std::string& type : plan.types) {
            for (const cell& which : cells_of(plan, type)) {
                results.cells.push_back(run_cell(rivals, peer, which, size));
                record(tsv_line(results.cells.back()));
            }
            if (device.memory().idle >> 30 != 0) device.trim();
        }
    }
    device.limit_memory(usual_limit);
    return results;
}

} // namespace yoke::bench
