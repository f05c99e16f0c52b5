#include "schedule/loop_timing.hpp"

#include <algorithm>
#include <cassert>

namespace yoke::detail {
namespace {

/// Of two in the middle it takes the lower, as noise only ever slows a worker.
seconds median_of(std::vector<seconds> times) {
    if (times.empty()) return 0;
    std::ranges::sort(times);
    return times[(times.size() - 1) / 2];
}

} // namespace

void loop_timing::add(const launch_timing& launch) {
    assert(launch.shares.size() == launch.busy.size());
    const auto [entry, is_first] = kinds_.try_emplace(launch.kind);
    kind_times& times = entry->second;
    times.shares = launch.shares;
    times.bytes = launch.bytes;
    times.busy.resize(launch.busy.size());
    if (!is_first) {
        for (std::size_t worker = 0; worker < launch.busy.size(); ++worker)
            times.busy[worker].push_back(launch.busy[worker]);
        // Where a worker runs ahead of another, a launch can end with the one before it.
        times.periods.push_back(std::max(launch.end - last_end_, 1e-9));
    }
    last_end_ = std::max(last_end_, launch.end);
    ++launches_;
}

bool loop_timing::is_empty() const {
    return launches_ == kinds_.size();
}

bool loop_timing::is_complete() const {
    const auto needs_more = [](const auto& kind) {
        return !kind.second.periods.empty() && kind.second.periods.size() < 3;
    };
    return launches_ >= most_launches || (!is_empty() && std::ranges::none_of(kinds_, needs_more));
}

bool loop_timing::covers(const loop_timing& other) const {
    return std::ranges::all_of(other.kinds_, [&](const auto& theirs) {
        const auto own = kinds_.find(theirs.first);
        return theirs.second.periods.empty() || (own != kinds_.end() && !own->second.periods.empty());
    });
}

const loop_timing::kind_times& loop_timing::heaviest() const {
    assert(!is_empty());
    return std::ranges::max_element(kinds_, {},
                                    [](const auto& kind) {
                                        return static_cast<double>(kind.second.periods.size()) *
                                               median_of(kind.second.periods);
                                    })
        ->second;
}

const std::vector<double>& loop_timing::shares() const {
    return heaviest().shares;
}

std::size_t loop_timing::bytes() const {
    return heaviest().bytes;
}

template <class Figure>
seconds loop_timing::mean(const Figure& of) const {
    seconds sum = 0;
    for (const auto& [kind, times] : kinds_)
        sum += static_cast<double>(times.periods.size()) * median_of(of(times));
    return sum / static_cast<double>(launches_ - kinds_.size());
}

seconds loop_timing::busy(std::size_t worker) const {
    return mean([&](const kind_times& times) { return times.busy[worker]; });
}

seconds loop_timing::period() const {
    return mean([](const kind_times& times) { return times.periods; });
}

double loop_timing::period_over(const loop_timing& other, figure of_other) const {
    seconds own_sum = 0;
    seconds other_sum = 0;
    for (const auto& [kind, times] : kinds_) {
        const auto found = other.kinds_.find(kind);
        if (found == other.kinds_.end() || found->second.periods.empty()) continue;
        const std::vector<seconds>& theirs = found->second.periods;
        const auto count = static_cast<double>(times.periods.size());
        own_sum += count * median_of(times.periods);
        other_sum += count * (of_other == figure::median ? median_of(theirs) : std::ranges::min(theirs));
    }
    return other_sum > 0 ? own_sum / other_sum : 0;
}

} // namespace yoke::detail
