/// When a worker that is probably far slower than the best is given its first chunk of a kind of launch.
///
/// Only a chunk shows its rate, but the first may take longer than the others need for the whole launch, as
/// some drivers compile then. So it waits until that time is hidden behind their work, or is small beside the
/// work that they have done.
#pragma once

#include "schedule/rate_book.hpp"

namespace yoke::detail {

/// A worker that is expected to have less than this part of the best one's speed is far slower.
inline constexpr double least_comparable_speed = 1.0 / 12;

struct trial_outlook {
    double speed = 1;       ///< the worker's expected speed, over the best one's
    double least_part = 0;  ///< its smallest chunk, over the whole launch
    double bytes_moved = 0; ///< by a whole launch, between the host and the devices
    track_record earlier;   ///< the others' launches of this kind
    seconds elapsed = 0;    ///< in this launch
    seconds time_left = 0;  ///< that the others need for the rest of it; 0 if that is not known
};

bool is_trial_due(const trial_outlook& outlook);

} // namespace yoke::detail
