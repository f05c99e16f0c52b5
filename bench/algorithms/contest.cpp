#include "algorithms/contest.hpp"

#include "algorithms/yoke_data.hpp"

#include <fmt/core.h>
#include <yoke/ocl.hpp>

#include <array>
#include <bit>
#include <cstdlib>

namespace yoke::bench {
namespace {

bool is_peer(entrant who) {
    return who == entrant::cub || who == entrant::boost || who == entrant::openmp || who == entrant::tbb;
}

} // namespace

const char* name_of(entrant who) {
    constexpr std::array names{"yoke", "yoke on team::all()", "yoke without PTX", "yoke on the CPU",
                               "CUB",  "Boost.Compute",       "OpenMP",           "oneTBB"};
    return names.at(static_cast<std::size_t>(who));
}

std::string job::title() const {
    return std::has_single_bit(size) ? fmt::format("{}, 2^{}", task, std::countr_zero(size))
                                     : fmt::format("{}, {}", task, size);
}

contest::contest() : best_(team::matching("best")[0]) {
    for (const worker& member : team::all())
        if (!cpu_ && member.properties().kind == device_kind::cpu) cpu_ = member;
    tasks_[entrant::best] = tasks_[entrant::whole_team] = yoke_tasks();
    if (best_ != cpu_) tasks_[entrant::portable] = yoke_tasks();
    if (cpu_) tasks_[entrant::cpu] = yoke_tasks();
    tasks_[entrant::openmp] = openmp_tasks();
#if YOKE_HAS_TBB
    tasks_[entrant::tbb] = tbb_tasks();
#endif
#if YOKE_HAS_CUB
    tasks_[entrant::cub] = cub_tasks();
#endif
#if YOKE_HAS_BOOST
    tasks_[entrant::boost] = boost_tasks(best_.device().get());
#endif
}

bool contest::can(entrant who, const std::string& task) const {
    return tasks_.contains(who) && tasks_.at(who).contains(task);
}

measurement contest::run(entrant who, const job& what, const pace& effort) const {
    const team workers = who == entrant::whole_team ? team::all() : team(who == entrant::cpu ? *cpu_ : best_);
    const scoped_team use(workers);
    if (who == entrant::portable) setenv("YOKE_KERNELS", "portable", 1);
    const measurement result = measure(tasks_.at(who).at(what.task)(what.size), effort);
    if (who == entrant::portable) unsetenv("YOKE_KERNELS");
    return result;
}

std::optional<double> contest::seconds(entrant who, const job& what) {
    if (!can(who, what.task)) return std::nullopt;
    std::map<entrant, measurement>& known = done_[what];
    if (!known.contains(who)) {
        const measurement fresh = run(who, what, thorough);
        for (const auto& [other, earlier] : known)
            if (!agree(fresh.result, earlier.result))
                disagreements_.push_back(
                    fmt::format("{}: {} differs from {}", what.title(), name_of(who), name_of(other)));
        known[who] = fresh;
    }
    return known[who].seconds;
}

std::vector<std::string> contest::unchecked() const {
    std::vector<std::string> names;
    for (const auto& [what, known] : done_)
        if (std::ranges::none_of(known, [](const auto& entry) { return is_peer(entry.first); }))
            names.push_back(what.title());
    return names;
}

} // namespace yoke::bench
