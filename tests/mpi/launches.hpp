/// What the tests of `mpi::run` share.
#pragma once

#include "../launch/kernels.hpp"
#include "clusters.hpp"
#include "yoke/mpi.hpp"

namespace yoke::test {

/// `values` on rank 0, and nothing on the others.
template <class T>
std::vector<T> on_first_rank(std::vector<T> values) {
    return world_rank() == 0 ? std::move(values) : std::vector<T>{};
}

/// Adds the `reach` elements on each side of every element to it, and `table[i % 3]`; counts odd sums.
inline kernel neighbour_sum() {
    return kernel_from("neighbour_sum", R"(
        kernel void neighbour_sum(global const int* x, global int* y, global const int* table, global int* odd,
                               int n, int reach) {
            const int i = get_global_id(0);
            if (i >= n) return;
            int sum = y[i] + table[i % 3];
            for (int j = max(i - reach, 0); j <= min(i + reach, n - 1); ++j) sum += x[j];
            y[i] = sum;
            if (sum % 2) atomic_inc(odd);
        })");
}

inline const std::vector<int> offsets_table{100, 2001, 30000};

/// What `neighbour_sum` makes of `x = y = counting(size)`.
inline std::vector<int> neighbour_sums(int size, int reach) {
    std::vector<int> sums;
    for (int i = 0; i < size; ++i) {
        sums.push_back(i + offsets_table[i % 3]);
        for (int j = std::max(i - reach, 0); j <= std::min(i + reach, size - 1); ++j) sums.back() += j;
    }
    return sums;
}

inline int odd_among(const std::vector<int>& values) {
    return static_cast<int>(std::ranges::count_if(values, [](int value) { return value % 2 != 0; }));
}

inline std::vector<std::size_t> items_by_rank(const mpi::run_report& report) {
    std::vector<std::size_t> items;
    items.reserve(report.ranks.size());
    for (const mpi::run_report::share& each : report.ranks) items.push_back(each.items);
    return items;
}

/// Each rank has weight 1.
inline mpi::cluster evenly(const mpi::cluster& ranks) {
    return ranks.with_weights(std::vector<double>(ranks.size(), 1));
}

} // namespace yoke::test
