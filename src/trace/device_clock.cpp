#include "trace/device_clock.hpp"
#include <cassert>

#include <algorithm>
#include <cstdlib>

namespace yoke::detail {
namespace {

/// NTP changes the pace of the host's clock by up to one part in this many.
constexpr trace_time drift_divisor = 2000;

/// For a device clock that ticks coarsely.
constexpr trace_time slack_nanoseconds = 10'000;

/// A driver with no clock reports 0, 1, 2, 3 or the like. A real one has run for longer than this.
constexpr std::uint64_t least_real_reading = 1000;

} // namespace

std::optional<host_times> device_clock::translate(const device_times& told, host_times bounds) {
    assert(bounds.start <= bounds.end);
    const trace_time allowed = bounds.end - bounds.start;
    const auto longest = static_cast<std::uint64_t>(allowed + allowed / drift_divisor + slack_nanoseconds);
    if (told.queued < least_real_reading || told.ended < told.started || told.ended - told.started > longest)
        return std::nullopt;
    const auto length = static_cast<trace_time>(told.ended - told.started);
    const auto delay = static_cast<trace_time>(told.started - told.queued);
    if (std::abs(delay) > allowed + slack_nanoseconds) return std::nullopt;

    // Both this command and the anchor give a time that is too early, if anything. So the later one is
    // better.
    trace_time queued = bounds.start;
    if (anchor_) {
        const auto since = static_cast<trace_time>(told.queued - anchor_->second);
        const trace_time by_anchor = anchor_->first + since - std::abs(since) / drift_divisor;
        const bool is_possible = by_anchor + delay + length <= bounds.end + slack_nanoseconds;
        if (is_possible) queued = std::max(queued, by_anchor);
    }
    if (queued == bounds.start) anchor_ = {queued, told.queued};

    const trace_time start = std::max(bounds.start, std::min(queued + delay, bounds.end - length));
    assert(bounds.start <= start && start <= bounds.end);
    return host_times{start, std::min(start + length, bounds.end)};
}

} // namespace yoke::detail
