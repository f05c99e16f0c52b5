#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace yoke::detail {

/// The times of one call with two sets of numbers, taken in turns so that a drifting clock meets both alike.
class paired_times {
public:
    void add(double old_seconds, double new_seconds) {
        insert(old_, old_seconds);
        insert(new_, new_seconds);
        insert(gains_, std::log(old_seconds / new_seconds));
    }

    double old_seconds() const { return old_[old_.size() / 2]; }
    double new_seconds() const { return new_[new_.size() / 2]; }

    /// The logarithm of the speed-up, so about 0.05 for 5%.
    double gain() const { return gains_[gains_.size() / 2]; }

    /// How far `gain` may be off: about three standard errors of a median.
    double noise() const {
        const std::size_t quarter = gains_.size() / 4;
        return 3 * (gains_[gains_.size() - 1 - quarter] - gains_[quarter]) /
               std::sqrt(static_cast<double>(gains_.size()));
    }

private:
    static void insert(std::vector<double>& sorted, double value) {
        sorted.insert(std::ranges::upper_bound(sorted, value), value);
    }

    std::vector<double> old_;
    std::vector<double> new_;
    std::vector<double> gains_;
};

} // namespace yoke::detail
