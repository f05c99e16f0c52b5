#pragma once

#include "base/interruption.hpp"
#include "memory/command_stream.hpp"

namespace yoke::detail {

/// Blocks until a flushed command has ended. Returns false if this thread was interrupted first.
bool await_event_or_interruption(const ocl::event& command, const device_facts& device) noexcept;

/// Comes before a command on the caller's memory, whose wait cannot be given up. On a thread that can be
/// interrupted it waits for all that is queued, or throws `interrupted`. On others it does nothing.
inline void await_backlog(command_stream& stream) {
    const std::uint64_t newest = stream.newest();
    if (!can_be_interrupted() || stream.has_ended(newest)) return;
    const interruptible_waits scope;
    stream.wait({newest, newest}); // which no failure spoils
}

} // namespace yoke::detail
