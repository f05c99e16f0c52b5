/// The job of the start-up benchmark, for yoke and for the plain program alike.
#pragma once

#include <algorithm>
#include <vector>

namespace yoke::bench::startup {

inline constexpr const char* kernel_text =
    "kernel void scale(global float* x, float factor) { x[get_global_id(0)] *= factor; }";

inline constexpr std::size_t items = 1024;
inline constexpr std::size_t group = 64;
inline constexpr float factor = 1.5F;

inline std::vector<float> input() {
    return std::vector<float>(items, 2);
}

inline bool is_right(const std::vector<float>& output) {
    return std::count(output.begin(), output.end(), 3.0F) == items;
}

} // namespace yoke::bench::startup
