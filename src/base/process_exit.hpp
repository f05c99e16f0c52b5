#pragma once

namespace yoke::detail {

/// Whether the process has begun to exit and yoke has drained its queues. From then on drivers may be half
/// torn down: destructors must not call OpenCL, and new work is refused.
bool exiting() noexcept;

/// Has `drain` called when the process exits, after background jobs have ended and while drivers still work.
/// It may be called more than once, and must not throw. Call this after the drivers are loaded.
void call_before_exit(void (*drain)());

} // namespace yoke::detail
