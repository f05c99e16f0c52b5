/// MPI's own waits spin, which would take a core from a CPU device. These sleep when the wait is long.
#pragma once

#include <chrono>
#include <mpi.h>
#include <optional>

namespace yoke::detail {

/// How long to sleep between two polls: not at all at first, and then for a small part of the time waited.
class backoff {
public:
    /// The caller must then sleep that long, unless it has something to do.
    std::chrono::microseconds next_pause();
    void pause();

    /// Something has happened, or data is moving, which it does only while MPI is polled. Even then there is
    /// a moment's sleep now and then: on a core that a kernel also wants, a thread that sleeps gets its turn
    /// at once, and one that spins or yields only after milliseconds.
    void reset() { waiting_since_ = clock::now(); }

private:
    using clock = std::chrono::steady_clock;

    clock::time_point waiting_since_ = clock::now();
    std::optional<clock::time_point> awake_since_;
};

/// Waits for a small operation whose other side may still be computing.
void wait_patiently(MPI_Request& request);

/// Begins one with a call of MPI that takes a request last, and waits for it.
template <class Begin, class... Arguments>
void call_patiently(Begin begin, Arguments... arguments) {
    MPI_Request request = MPI_REQUEST_NULL;
    begin(arguments..., &request);
    wait_patiently(request);
}

} // namespace yoke::detail
