#include "schedule/trial.hpp"

#include "schedule/scheduler.hpp"

namespace yoke::detail {
namespace {

/// What a driver may take to compile at a kernel's first launch.
constexpr seconds first_use = 0.1;

/// The part of the time so far that a trial may cost.
constexpr double stake = 0.1;

/// Where the bus holds the others back, a slow worker in the host's memory may well keep up.
constexpr double stake_behind_a_full_bus = 0.5;

} // namespace

bool is_trial_due(const trial_outlook& outlook) {
    const track_record& earlier = outlook.earlier;
    const seconds launch = earlier.launches > 0 ? earlier.time / static_cast<double>(earlier.launches)
                                                : outlook.elapsed + outlook.time_left;
    const seconds trial = first_use + launch * outlook.least_part / outlook.speed;
    // Early in a launch, the time left is a poor guess.
    if (outlook.elapsed >= first_use && outlook.time_left >= 3 * trial) return true;
    const bool is_bus_full = outlook.bytes_moved >= launch * assumed_upload_rate / 2;
    return trial <= earlier.time * (is_bus_full ? stake_behind_a_full_bus : stake);
}

} // namespace yoke::detail
