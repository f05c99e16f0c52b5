#include "mpi/waiting.hpp"

#include <algorithm>
#include <thread>

namespace yoke::detail {
namespace {

/// Ranks that are in step answer within this, and a sleep would take longer.
constexpr std::chrono::microseconds time_to_spin{200};
constexpr std::chrono::microseconds longest_pause{500};
constexpr int waited_per_pause = 16;

} // namespace

std::chrono::microseconds backoff::next_pause() const {
    const auto waited =
        std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - since_);
    if (waited < time_to_spin) return {};
    return std::min(waited / waited_per_pause, longest_pause);
}

void backoff::pause() const {
    if (const std::chrono::microseconds length = next_pause(); length.count() > 0)
        std::this_thread::sleep_for(length);
    else
        std::this_thread::yield();
}

void wait_patiently(MPI_Request& request) {
    for (const backoff idle;; idle.pause()) {
        // One test takes a collective only one round further, and a pause for each round would add up.
        for (int round = 0; round < 8; ++round) {
            int is_done = 0;
            MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
            if (is_done != 0) return;
        }
    }
}

} // namespace yoke::detail
