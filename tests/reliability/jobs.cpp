#include "reliability/jobs.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace yoke::test::jobs {
namespace {

constexpr std::size_t job_size = 3072;

const kernel& mix_kernel() {
    static const auto* const code = new kernel(source::from_string(R"(
kernel void mix_in(global const int* from, global const int* table, global int* to, global int* total) {
    const size_t i = get_global_id(0);
    to[i] += from[i] - from[i == 0 ? 0 : i - 1] + table[i % 16];
    atomic_add(total, from[i]);
})"),
                                               "mix_in"); // never destroyed: jobs also run during exit
    return *code;
}

} // namespace

std::vector<int> numbers(std::size_t count, int seed) {
    std::minstd_rand random(static_cast<unsigned>(seed) + 1);
    std::vector<int> values(count);
    for (int& value : values) value = static_cast<int>(random() % 20001) - 10000;
    return values;
}

const kernel& add_kernel() {
    static const kernel code(
        source::from_string(
            "kernel void add(global int* values, int addend) { values[get_global_id(0)] += addend; }"),
        "add");
    return code;
}

bool split_launch(const team& workers, int seed) {
    const std::vector<int> from = numbers(job_size, seed);
    const std::vector<int> table = numbers(16, seed + 1);
    std::vector<int> to = numbers(job_size, seed + 2);
    std::vector<int> expected = to;
    for (std::size_t i = 0; i < job_size; ++i)
        expected[i] += from[i] - from[i == 0 ? 0 : i - 1] + table[i % 16];
    std::vector<int> total{seed};
    run(workers, mix_kernel(), grid(job_size).local(32), in(from).split().halo(1, 0), in(table),
        inout(to).split(), accumulate(total));
    return to == expected && total[0] == std::accumulate(from.begin(), from.end(), seed);
}

bool fused_expression(const team& workers, int seed) {
    const std::vector<int> a = numbers(job_size, seed);
    const std::vector<int> b = numbers(job_size, seed + 1);
    const array<int> x(workers, a);
    array<int> y(workers, b);
    y = 3 * x + y;
    const array<int> z = 3 * y.slice(1, job_size) + x.slice(0, job_size - 1);
    std::vector<int> expected(job_size - 1);
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = 3 * (3 * a[i + 1] + b[i + 1]) + a[i];
    return z.to_vector() == expected;
}

} // namespace yoke::test::jobs
