/// The calls that `yoke tune` times, each with a result that the host knows.
#pragma once

#include "yoke/team/team.hpp"

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace yoke::detail {

/// What the inputs of one size are made from.
struct workload_input {
    /// Shuffles the numbers below `size`.
    workload_input(const team& one_worker, std::size_t size);

    team alone;
    std::vector<std::uint32_t> order;
};

/// A call with its inputs on the device. For one thread at a time.
struct timed_call {
    std::string name;
    std::size_t elements = 0;
    std::function<double()> run;    ///< Returns the seconds of the call and the wait for it.
    std::function<bool()> is_right; ///< Of the last run.
};

using workload = timed_call (*)(const workload_input&);

namespace workloads {

/// `T` is `float` or `std::uint64_t`.
template <class T>
timed_call sum(const workload_input& input);

/// In these two, `T` is an unsigned integer of 1, 4 or 8 bytes.
template <class T>
timed_call scan(const workload_input& input);
template <class T>
timed_call copy_if(const workload_input& input);

/// In these, `T` is an unsigned integer of 4 or 8 bytes.
template <class T>
timed_call reduce_by_key(const workload_input& input);
template <class T>
timed_call sort(const workload_input& input);
template <class T>
timed_call sort_by_key(const workload_input& input);
template <class T>
timed_call sort_by_comparison(const workload_input& input);
template <class T>
timed_call shuffled_scatter(const workload_input& input);

timed_call ordered_scatter(const workload_input& input);
timed_call shuffled_gather(const workload_input& input);
timed_call histogram(const workload_input& input);
timed_call set_intersection(const workload_input& input);

} // namespace workloads
} // namespace yoke::detail
