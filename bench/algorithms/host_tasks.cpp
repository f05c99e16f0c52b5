#include "algorithms/host_data.hpp"

#include <algorithm>
#include <numeric>
#include <parallel/algorithm>
#include <parallel/numeric>
#include <vector>

namespace yoke::bench {
namespace {

trial host_number(std::function<double()> compute) {
    const auto number = std::make_shared<double>();
    return {[number, compute = std::move(compute)] { *number = compute(); },
            [=] { return answer{0, *number}; }};
}

/// Blocks keep a sum of floats both vectorised and accurate.
double host_sum(const host_data<float>& x, std::size_t size) {
    constexpr std::size_t block = 4096;
    double total = 0;
#pragma omp parallel for reduction(+ : total) if (size > 4 * block)
    for (std::size_t first = 0; first < size; first += block) {
        const float* values = &x[first];
        const std::size_t count = std::min(block, size - first);
        float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
        for (std::size_t i = 0; i < count; ++i) sum += values[i];
        total += sum;
    }
    return total;
}

trial host_multiply_add(std::size_t size) {
    const auto a = on_host(size, small_floats{1});
    const auto b = on_host(size, small_floats{2});
    const auto c = on_host(size, small_floats{3});
    const host_data<float> out(size);
    return {[=] { out.fill([&](std::size_t i) { return a[i] * b[i] + c[i]; }); },
            [=] { return answer{out.digest()}; }};
}

trial host_scan(std::size_t size) {
    const auto x = on_host(size, random_words{});
    const host_data<std::uint32_t> out(size);
    return {[=] { __gnu_parallel::partial_sum(x.begin(), x.end(), out.begin()); },
            [=] { return answer{out.digest()}; }};
}

template <class Rule>
trial host_sort(std::size_t size) {
    const auto x = on_host(size, Rule{});
    return {[=] { __gnu_parallel::sort(x.begin(), x.end()); }, [=] { return answer{x.digest()}; },
            [=] { x.fill(Rule{}); }};
}

trial host_histogram(std::size_t size) {
    const auto x = on_host(size, small_floats{});
    const host_data<std::uint64_t> out(histogram_bins);
    return {[=] {
                std::uint64_t counts[histogram_bins] = {};
#pragma omp parallel for reduction(+ : counts[ : histogram_bins])
                for (std::size_t i = 0; i < size; ++i)
                    ++counts[static_cast<int>(x[i]) * histogram_bins / 1024];
                std::ranges::copy(counts, out.begin());
            },
            [=] { return answer{out.digest()}; }};
}

trial host_quantile(std::size_t size) {
    const auto x = on_host(size, random_floats{});
    float* const at = x.begin() + (size - 1) * 99 / 100;
    return {[=] { __gnu_parallel::nth_element(x.begin(), at, x.end()); }, [=] { return answer{0, *at}; },
            [=] { x.fill(random_floats{}); }};
}

} // namespace

task_list host_tasks() {
    const auto sum = [](std::size_t size) {
        return host_number([size, x = on_host(size, small_floats{})] { return host_sum(x, size); });
    };
    return {{"a*b+c", host_multiply_add},      {"sum", sum},
            {"reproducible sum", sum},         {"inclusive scan", host_scan},
            {"sort", host_sort<random_words>}, {"histogram", host_histogram},
            {"quantile", host_quantile}};
}

} // namespace yoke::bench
