#include "algorithms/host_cells.hpp"
#include "algorithms/rules.hpp"

#include <omp.h>

#include <parallel/algorithm>

namespace yoke::bench {
namespace {

struct openmp_threads {
    static std::size_t count() { return static_cast<std::size_t>(omp_get_max_threads()); }

    template <class Work>
    static void for_each(std::size_t calls, const Work& work) {
#pragma omp parallel for
        for (std::size_t i = 0; i < calls; ++i) work(i);
    }

    static void scan(const std::uint32_t* x, std::size_t size, std::uint32_t* out) {
        const auto before = totals_before_pieces<openmp_threads, std::uint32_t>(x, size, std::identity{});
        for_pieces<openmp_threads>(size, [&](std::size_t piece, std::size_t first, std::size_t last) {
            std::inclusive_scan(x + first, x + last, out + first, std::plus{}, before[piece]);
        });
    }

    static void sort(std::uint32_t* first, std::uint32_t* last) { __gnu_parallel::sort(first, last); }
};

trial host_exact_sum(std::size_t size) {
    const auto total = std::make_shared<double>();
    return {[=, x = on_host(size, small_floats{})] {
                *total =
                    totals_before_pieces<openmp_threads, double>(x.begin(), size, std::identity{}).back();
            },
            [=] { return answer{0, *total}; }};
}

trial host_histogram(const operands& in) {
    const auto x = filled_with<openmp_threads, float>(in.a);
    const host_data<std::uint64_t> out(histogram_bins);
    return {[=] {
                std::uint64_t counts[histogram_bins] = {};
#pragma omp parallel for reduction(+ : counts[ : histogram_bins])
                for (std::size_t i = 0; i < in.a.size; ++i)
                    ++counts[static_cast<int>(x[i] * (histogram_bins / static_cast<float>(in.limit)))];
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

task_list openmp_tasks() {
    task_list tasks = host_cells<openmp_threads>();
    add_cells(tasks, "histogram", "f32", host_histogram);
    tasks.insert({{"reproducible sum", host_exact_sum}, {"quantile", host_quantile}});
    return tasks;
}

} // namespace yoke::bench
