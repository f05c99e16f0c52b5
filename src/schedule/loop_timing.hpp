/// How fast a loop goes under one set of shares, from the times of some launches in a row.
#pragma once

#include "schedule/pace.hpp"

#include <cstdint>
#include <map>
#include <vector>

namespace yoke::detail {

/// One launch on arrays. The lists are by worker.
struct launch_timing {
    std::uint64_t kind = 0;     ///< equal for launches that are expected to take equally long
    std::size_t bytes = 0;      ///< of its split arrays
    std::vector<double> shares; ///< their sum is 1
    std::vector<seconds> busy;  ///< in kernels, without waiting for data
    seconds end = 0;
};

/// The first launch of each kind does not count, as it may include moving data and a driver's compiling. Of
/// the others, medians do. Kinds weigh by how often they came.
class loop_timing {
public:
    /// With that many launches it is complete, whatever their kinds.
    static constexpr std::size_t most_launches = 15;

    void add(const launch_timing& launch);

    /// Whether no launch counts. Only `add` and `is_complete` may then be called.
    bool is_empty() const;

    /// Whether each kind that has come again has done so often enough to outvote a disturbed launch.
    bool is_complete() const;

    /// Whether it has a time for each kind that `other` has one for.
    bool covers(const loop_timing& other) const;

    /// Those of the kind that takes most of the time.
    const std::vector<double>& shares() const;
    std::size_t bytes() const;

    /// The mean time that the worker spends in the kernels of a launch.
    seconds busy(std::size_t worker) const;

    /// The mean time from the end of a launch to the end of the next, with all else that the loop does.
    seconds period() const;

    enum class figure { median, fastest };

    /// The period over that of `other`, for the kinds that both have; 0 if there are none.
    double period_over(const loop_timing& other, figure of_other) const;

private:
    struct kind_times {
        std::vector<double> shares;
        std::size_t bytes = 0;
        std::vector<std::vector<seconds>> busy; ///< by worker
        std::vector<seconds> periods;
    };

    const kind_times& heaviest() const;

    template <class Figure>
    seconds mean(const Figure& of) const;

    std::map<std::uint64_t, kind_times> kinds_;
    std::size_t launches_ = 0;
    seconds last_end_ = 0;
};

} // namespace yoke::detail
