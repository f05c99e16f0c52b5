#pragma once

#include "trace/trace_record.hpp"

namespace yoke::detail {

/// What a driver says of a command, in nanoseconds on a clock of its own.
struct device_times {
    std::uint64_t queued = 0;
    std::uint64_t started = 0;
    std::uint64_t ended = 0;
};

struct host_times {
    trace_time start = 0;
    trace_time end = 0;

    friend bool operator==(const host_times&, const host_times&) = default;
};

/// Brings one device's times to the host's clock. Some drivers hang when asked for both clocks at once, so it
/// learns the offset from the commands: each was queued just after the host read its own clock.
///
/// Say the host reads 100 µs and the device says that a command was queued at 5,100. That command is the
/// anchor. The next is enqueued after the host reads 200, and queued at 5,230: by the anchor that is 230,
/// which is later and so better. If a third gives 300 and 5,290, the anchor would put it before its own
/// enqueue, so it becomes the anchor.
class device_clock {
public:
    /// `bounds` are from before the command was enqueued and after it was seen to have ended, and the result
    /// lies within them. Nothing if the driver's times cannot be true.
    std::optional<host_times> translate(const device_times& told, host_times bounds);

private:
    /// The command that was queued soonest after the host's reading, so far as drift lets that be trusted.
    std::optional<std::pair<trace_time, std::uint64_t>> anchor_;
};

} // namespace yoke::detail
