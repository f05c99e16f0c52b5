/// What each library in the benchmark provides. This header is also compiled by nvcc.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>

#ifdef __CUDACC__
#define YOKE_EVERYWHERE __host__ __device__
#else
#define YOKE_EVERYWHERE
#endif

namespace yoke::bench {

/// A result in short. Libraries must agree exactly on `digest`, and to four digits on `number`.
struct answer {
    std::uint64_t digest = 0;
    double number = 0;
};

/// One task at one size, with its inputs in place.
struct trial {
    std::function<void()> run; ///< Returns when the work is done.
    std::function<answer()> result;
    std::function<void()> reset = [] {}; ///< Before each run, and not timed.
};

/// For the name of each task that a library can do, how to set it up for a number of elements.
using task_list = std::map<std::string, std::function<trial(std::size_t)>>;

task_list cub_tasks();    ///< Empty if there is no CUDA device.
task_list openmp_tasks(); ///< With libstdc++'s parallel mode.
task_list tbb_tasks();
task_list boost_tasks(void* device); ///< Boost.Compute on that `cl_device_id`.

/// An array's digest is the sum of this over its elements, which are all whole numbers.
template <class T>
YOKE_EVERYWHERE std::uint64_t digest_term(T value, std::size_t index) {
    return (static_cast<std::uint64_t>(static_cast<std::int64_t>(value)) + 1) * (2 * index + 1);
}

} // namespace yoke::bench
