/// MPI's own waits spin, which would take a core from a CPU device. These sleep when the wait is long.
#pragma once

#include <chrono>
#include <mpi.h>

namespace yoke::detail {

/// How long to pause between two polls: not at all at first, and then for a small part of the time waited.
class backoff {
public:
    std::chrono::microseconds next_pause() const;

    /// Yields or sleeps.
    void pause() const;

    /// Something has happened, so more may soon.
    void reset() { since_ = std::chrono::steady_clock::now(); }

private:
    std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
};

/// Waits for a small operation whose other side may still be computing.
void wait_patiently(MPI_Request& request);

} // namespace yoke::detail
