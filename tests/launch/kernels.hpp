/// What the tests of `run` share.
#pragma once

#include "support/expect.hpp"
#include "support/teams.hpp"

#include <yoke/yoke.hpp>

#include <algorithm>
#include <numeric>

namespace yoke::test {

/// The kernel `name`, which is the only one in `text`.
inline kernel kernel_from(const std::string& name, std::string_view text) {
    return {source::from_string(text, name + ".cl"), name};
}

/// y = a * x + y, with no bounds check.
inline kernel saxpy() {
    return kernel_from("saxpy", R"(kernel void saxpy(float a, global const float* x, global float* y) {
        const size_t i = get_global_id(0);
        y[i] = a * x[i] + y[i];
    })");
}

/// Adds each cell's four neighbours, and leaves the border alone.
inline kernel stencil() {
    return kernel_from("stencil",
                       R"(kernel void stencil(global const int* from, global int* to, int w, int h) {
        const int x = get_global_id(0), y = get_global_id(1), i = y * w + x;
        if (x > 0 && y > 0 && x < w - 1 && y < h - 1) to[i] = from[i - 1] + from[i + 1] + from[i - w] + from[i + w];
    })");
}

inline kernel histogram() {
    return kernel_from("histogram", R"(kernel void histogram(global const int* values, global int* counts) {
        atomic_inc(&counts[values[get_global_id(0)] % 7]);
    })");
}

/// 0, 1, 2 and so on.
template <class T>
std::vector<T> counting(std::size_t size) {
    std::vector<T> values(size);
    std::iota(values.begin(), values.end(), T{});
    return values;
}

/// Runs `saxpy` once on fresh data, fails the test if an element is wrong, and returns the report.
inline run_report checked_saxpy(const team& workers, const grid& items) {
    const std::vector<float> x = counting<float>(items.request().extents[0]);
    std::vector<float> y(x.size(), 1);
    run_report report = run(workers, saxpy(), items, 2, in(x).split(), inout(y).split());
    std::size_t right = 0;
    while (right < y.size() && y[right] == 2 * x[right] + 1) ++right;
    EXPECT_EQ(right, y.size()) << report;
    return report;
}

inline std::vector<std::size_t> items_by_worker(const run_report& report) {
    std::vector<std::size_t> items;
    items.reserve(report.workers.size());
    for (const run_report::share& each : report.workers) items.push_back(each.items);
    return items;
}

} // namespace yoke::test
