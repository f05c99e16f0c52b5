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

std::vector<int> mixed(const std::vector<int>& from, const std::vector<int>& table, std::vector<int> to) {
    for (std::size_t i = 0; i < job_size; ++i) to[i] += from[i] - from[i == 0 ? 0 : i - 1] + table[i % 16];
    return to;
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
    const std::vector<int> expected = mixed(from, table, to);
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

bool resident_launch(const team& workers, int seed) {
    const std::vector<int> from = numbers(job_size, seed);
    const std::vector<int> table = numbers(16, seed + 1);
    std::vector<int> expected = mixed(from, table, from);
    const array<int> x(workers, from);
    array<int> y = x;
    array<int> total(workers, {seed});
    run(workers, mix_kernel(), grid(job_size).local(32), in(x).split().halo(1, 0),
        in(array<int>(workers, table)), inout(y).split(), accumulate(total));
    std::erase_if(expected, [](int value) { return value <= 0; });
    return total[0] == seed + sum(x) && copy_if(y, y > 0).to_vector() == expected;
}

bool scan(const team& workers, int seed) {
    std::vector<int> values = numbers(job_size, seed);
    const auto sums = inclusive_scan(array<int>(workers, values)).to_vector();
    std::partial_sum(values.begin(), values.end(), values.begin());
    return std::ranges::equal(sums, values);
}

bool sort(const team& workers, int seed) {
    const std::vector<int> wide = numbers(job_size, seed);
    std::vector<short> values(wide.begin(), wide.end()); // two passes take every path that four would
    array<short> keys(workers, values);
    yoke::sort(keys);
    std::ranges::sort(values);
    return keys.to_vector() == values;
}

} // namespace yoke::test::jobs
