#pragma once

#include "algorithms/trial.hpp"
#include "timing.hpp"

#include <cmath>

namespace yoke::bench {

struct measurement {
    double seconds = 0;
    answer result;
};

/// The median wall-clock time of 3 to 99 runs after a warm-up. Libraries do not take turns, since a GPU is
/// slow to change contexts.
inline measurement measure(const trial& work) {
    std::vector<double> times;
    double spent = 0;
    work.reset();
    work.run();
    while (times.size() < 3 || (times.size() < 99 && spent < (times.size() < 9 ? 0.3 : 0.04)))
        spent += seconds_for([&] {
            work.reset();
            times.push_back(seconds_for(work.run));
        });
    std::ranges::sort(times);
    return {times[(times.size() - 1) / 2], work.result()};
}

inline bool agree(const answer& a, const answer& b) {
    return a.digest == b.digest && std::abs(a.number - b.number) <= 1e-4 * std::abs(b.number);
}

} // namespace yoke::bench
