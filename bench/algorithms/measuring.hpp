#pragma once

#include "algorithms/trial.hpp"
#include "timing.hpp"

#include <cmath>

namespace yoke::bench {

struct measurement {
    double seconds = 0;
    answer result;
};

/// How long a measurement goes on.
struct pace {
    std::size_t least_runs;
    double seconds_for_9_runs;
    double seconds_for_99_runs;

    bool wants_more(std::size_t runs, double spent) const {
        return runs < least_runs ||
               (runs < 99 && spent < (runs < 9 ? seconds_for_9_runs : seconds_for_99_runs));
    }
};
inline constexpr pace thorough{3, 0.3, 0.04};
inline constexpr pace brisk{2, 0.015, 0.0015};

/// The median wall-clock time, or of two middle ones the lower. The first run is not counted, nor are those
/// that end within a millisecond of it. Libraries do not take turns, since a GPU is slow to change contexts.
inline measurement measure(const trial& work, const pace& effort = thorough) {
    constexpr double warm_up = 1e-3;
    std::vector<double> times;
    work.reset();
    work.run();
    for (double spent = -warm_up; effort.wants_more(times.size(), spent);) {
        double time = 0;
        spent += seconds_for([&] {
            work.reset();
            time = seconds_for(work.run);
        });
        if (spent > 0) times.push_back(time);
    }
    std::ranges::sort(times);
    return {times[(times.size() - 1) / 2], work.result()};
}

inline bool agree(const answer& a, const answer& b) {
    return a.digest == b.digest && std::abs(a.number - b.number) <= 1e-4 * std::abs(b.number);
}

} // namespace yoke::bench
