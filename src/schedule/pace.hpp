#pragma once

namespace yoke::detail {

using seconds = double;

/// How fast a worker got through a launch, transfers included, in units of work per second.
struct pace {
    double mean = 0;
    /// Over its slowest region. Where work is uneven, this is what its next chunk may run into.
    double slowest = 0;

    pace scaled(double factor) const { return {mean * factor, slowest * factor}; }
};

} // namespace yoke::detail
