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

std::chrono::microseconds backoff::next_pause() {
    const clock::time_point now = clock::now();
    if (!awake_since_) awake_since_ = now;
    if (now - std::min(waiting_since_, *awake_since_) < time_to_spin) return {};
    awake_since_.reset();
    const auto waited = std::chrono::duration_cast<std::chrono::microseconds>(now - waiting_since_);
    return std::clamp(waited / waited_per_pause, std::chrono::microseconds(1), longest_pause);
}

void backoff::pause() {
    std::this_thread::sleep_for(next_pause());
}

void wait_patiently(MPI_Request& request) {
    for (backoff idle;; idle.pause()) {
        // One test takes a collective only one round further, and a pause for each round would add up.
        for (int round = 0; round < 8; ++round) {
            int is_done = 0;
            MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
            if (is_done != 0) return;
        }
    }
}

} // namespace yoke::detail
