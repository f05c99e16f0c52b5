#pragma once

#include "base/sizes.hpp"
#include "launch/launch_footprints.hpp"

namespace yoke::detail {

/// Moves the ends of a launch's chunks to where it can be cut. Chunks that tile the launch still do: where a
/// proof fails, the chunk before grows, and those after it shrink or vanish. Not for two threads at once.
class proved_cuts {
public:
    proved_cuts(const launch_footprints& touches, const launch_shape& shape)
        : touches_(touches), first_(shape.in_grid({}).begin), layers_(shape.layers()) {}

    index_range around(index_range wanted) {
        const std::size_t begin = cut_for(wanted.begin);
        return {begin, cut_for(wanted.end)};
    }

    /// Has new cuts fall on multiples of `layers`, which is a power of two, where a proof allows.
    void prefer_multiples_of(std::size_t layers) { multiple_ = std::max(multiple_, layers); }

    /// Why some chunk had to take all that lay before the next cut; empty if none did.
    const std::string& obstacle() const { return obstacle_; }

private:
    std::size_t cut_for(std::size_t wanted) {
        if (wanted == 0 || wanted >= layers_) return wanted;
        const auto next = moved_.upper_bound(wanted);
        if (next != moved_.begin() && std::prev(next)->second >= wanted) return std::prev(next)->second;
        const std::size_t limit = next != moved_.end() ? next->second : layers_;
        const std::size_t round = round_up(wanted, multiple_);
        const std::size_t cut = touches_.cut_from(first_ + std::min(round, limit), first_ + limit) - first_;
        if (cut == limit) obstacle_ = touches_.obstacle_to_cut(first_ + wanted).value_or(obstacle_);
        return moved_[wanted] = cut;
    }

    const launch_footprints& touches_;
    std::size_t first_;
    std::size_t layers_;
    std::size_t multiple_ = 1;
    std::map<std::size_t, std::size_t> moved_; ///< from where a cut was wanted to where it is; both rise
    std::string obstacle_;
};

} // namespace yoke::detail
