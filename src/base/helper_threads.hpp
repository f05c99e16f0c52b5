#pragma once

#include "yoke/base/export.hpp"

#include <cstddef>
#include <functional>

namespace yoke::detail {

/// Runs `job` at once on another thread: an idle helper, or else a new one. So a job may block without
/// holding up others. It must not throw. Helpers end after a few idle seconds, and the process waits for busy
/// ones before it exits. Throws `std::system_error` if no thread can be had.
YOKE_API void run_in_background(std::function<void()> job);

/// Calls `job(0)` to `job(count - 1)` side by side, the first on this thread. Returns when all have ended,
/// and then rethrows the first exception.
void run_side_by_side(std::size_t count, const std::function<void(std::size_t)>& job);

/// Returns when no helper but the calling thread is busy.
void wait_for_background_jobs();

} // namespace yoke::detail
