#pragma once

#include "discover/device_facts.hpp"
#include "yoke/ocl/queue.hpp"

#include <chrono>

namespace yoke::detail {

enum class urgency {
    eager,  ///< the caller's result is waiting for this
    relaxed ///< other work is in flight, so a late wake-up costs nothing
};

/// Blocks until a flushed command has ended, and returns its final status, which is negative if it failed.
/// It keeps a core busy for a few milliseconds at most.
cl_int await_event(const ocl::event& command, const device_facts& device, urgency need) noexcept;

/// Tells from the waits for one kernel whether the next may be left to a driver that keeps a core busy.
class wait_history {
public:
    using clock = std::chrono::steady_clock;

    bool promises_a_brief_wait() const { return is_trusted_; }
    void add(clock::time_point start, clock::time_point end);

private:
    bool is_trusted_ = false;
    clock::time_point doubted_until_;
};

/// Sends the queue's commands to the device. If the driver refuses, waits for `newest`, the last of them,
/// instead. The commands stand either way, so there is nothing to throw: their events tell how they end.
void flush_through(const ocl::queue& queue, const ocl::event& newest) noexcept;

} // namespace yoke::detail
