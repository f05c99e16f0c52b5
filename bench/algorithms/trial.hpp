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

task_list cub_tasks();               ///< Empty if there is no CUDA device.
task_list host_tasks();              ///< OpenMP and libstdc++'s parallel mode.
task_list boost_tasks(void* device); ///< Boost.Compute on that `cl_device_id`.

/// An array's digest is the sum of this over its elements, which are all whole numbers.
template <class T>
YOKE_EVERYWHERE std::uint64_t digest_term(T value, std::size_t index) {
    return (static_cast<std::uint64_t>(static_cast<std::int64_t>(value)) + 1) * (2 * index + 1);
}

// The inputs, as functions of the index. Every library makes its own copy from these rules.

struct random_words {
    std::uint32_t salt = 1;
    YOKE_EVERYWHERE std::uint32_t operator()(std::size_t index) const {
        std::uint32_t bits = static_cast<std::uint32_t>(index) + salt * 0x9e3779b9U;
        bits = (bits ^ bits >> 16) * 0x7feb352dU;
        bits = (bits ^ bits >> 15) * 0x846ca68bU;
        return bits ^ bits >> 16;
    }
};

struct random_longs {
    YOKE_EVERYWHERE std::uint64_t operator()(std::size_t index) const {
        return std::uint64_t{random_words{3}(index)} << 32 | random_words{4}(index);
    }
};

/// From 0 to 1023, so that `a * b + c` is exact.
struct small_floats {
    std::uint32_t salt = 1;
    YOKE_EVERYWHERE float operator()(std::size_t index) const {
        return static_cast<float>(random_words{salt}(index) >> 22);
    }
};

struct random_floats {
    YOKE_EVERYWHERE float operator()(std::size_t index) const {
        return static_cast<float>(static_cast<std::int32_t>(random_words{}(index)));
    }
};

/// Sorted, in runs of 16 on average.
struct keys_in_runs {
    YOKE_EVERYWHERE std::uint32_t operator()(std::size_t index) const {
        return static_cast<std::uint32_t>((index + (random_words{}(index / 16) & 15)) / 16);
    }
};

/// Sorted, with random gaps.
struct rising_words {
    std::uint32_t salt = 1;
    YOKE_EVERYWHERE std::uint32_t operator()(std::size_t index) const {
        return static_cast<std::uint32_t>(index * 8 + (random_words{salt}(index) & 7));
    }
};

/// The positions of a gather or scatter: a permutation of `size` elements, which is a power of two.
struct permuted_words {
    enum class pattern { strided, shuffled, in_order };
    pattern kind;
    std::size_t size;

    /// Each step is one to one. `Word` may be an expression.
    template <class Word>
    Word at(Word index) const {
        const auto mask = static_cast<std::uint32_t>(size - 1);
        if (kind == pattern::strided) return index * 33U & mask;
        if (kind == pattern::in_order) return index;
        for (const std::uint32_t odd : {0x9e3779b9U, 0x7feb352dU, 0x846ca68bU}) {
            index = index * odd & mask;
            index = index ^ index >> 11;
        }
        return index;
    }
    std::uint32_t operator()(std::size_t index) const { return at(static_cast<std::uint32_t>(index)); }
};

/// What follows "gather" and "scatter" in the name of a task.
inline constexpr std::pair<const char*, permuted_words::pattern> position_patterns[] = {
    {"", permuted_words::pattern::strided},
    {", shuffled", permuted_words::pattern::shuffled},
    {", in order", permuted_words::pattern::in_order}};

/// "sort with a comparison" orders words by their bits after an exclusive or with this.
inline constexpr std::uint32_t comparison_mask = 0x5a5a5a5a;

/// "histogram" counts `small_floats` in this many bins from 0 to 1024.
inline constexpr int histogram_bins = 256;

} // namespace yoke::bench
