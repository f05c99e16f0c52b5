/// The inputs of the tasks that are no cells of the sweep, as functions of the index. Every library makes its
/// own copy from these rules.
#pragma once

#include "algorithms/operands.hpp"

namespace yoke::bench {

struct random_words {
    std::uint32_t salt = 1;
    std::uint32_t operator()(std::size_t index) const { return hashed(index, salt); }
};

/// From 0 to 1023, so that `a * b + c` is exact.
struct small_floats {
    std::uint32_t salt = 1;
    float operator()(std::size_t index) const { return static_cast<float>(random_words{salt}(index) >> 22); }
};

struct random_floats {
    float operator()(std::size_t index) const {
        return static_cast<float>(static_cast<std::int32_t>(random_words{}(index)));
    }
};

/// Sorted, in runs of 16 on average.
struct keys_in_runs {
    std::uint32_t operator()(std::size_t index) const {
        return static_cast<std::uint32_t>((index + (random_words{}(index / 16) & 15)) / 16);
    }
};

/// Sorted, with random gaps.
struct rising_words {
    std::uint32_t salt = 1;
    std::uint32_t operator()(std::size_t index) const {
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

} // namespace yoke::bench
