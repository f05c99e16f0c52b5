// What the algorithms leave out for small inputs, and for keys that are already in some order.
#include "algorithm/kernel_forms.hpp"
#include "fault_layer/faults.hpp"
#include "support/expect.hpp"

#include <yoke/ocl.hpp>

#include <algorithm>
#include <future>
#include <numeric>

namespace {

using yoke::array;
using yoke::test::holds;
using yoke::test::ran_with_faults;
using yoke::test::weighted_workers;
using words = std::vector<std::uint32_t>;
namespace faults = yoke::test::faults;

class shortcuts : public testing::TestWithParam<std::string> {
protected:
    static bool ran_in_form() {
        return ran_with_faults(
            {"YOKE_KERNELS=" + GetParam(), std::string("YOKE_TUNING=") + yoke::test::small_tiles});
    }
};
INSTANTIATE_TEST_SUITE_P(form, shortcuts, testing::Values("cpu", "portable"),
                         [](const auto& form) { return form.param; });

template <class Work>
std::size_t calls_in(const std::string& call, const Work& work) {
    const std::size_t before = faults::calls(call);
    work();
    return faults::calls(call) - before;
}

template <class Rule>
words listed(std::uint32_t size, const Rule& rule) {
    words all(size);
    for (std::uint32_t i = 0; i < size; ++i) all[i] = rule(i);
    return all;
}

TEST_P(shortcuts, a_repeated_scan_or_selection_is_one_launch_and_no_other_command) {
    if (ran_in_form()) return;
    for (const std::size_t size : {50, 9000}) {
        const auto x = array<std::uint32_t>::filled(weighted_workers({1}), size, 1);
        const auto both = [&] {
            EXPECT_EQ(yoke::inclusive_scan(x).size() + yoke::copy_if(x, x >= 1U).size(), 2 * size);
        };
        both();
        EXPECT_EQ(calls_in("clEnqueueNDRangeKernel", both), 2U);
        for (const char* call : {"clEnqueueFillBuffer", "clEnqueueReadBuffer", "clCreateBuffer"})
            EXPECT_EQ(calls_in(call, both), 0U) << call;
    }
}

TEST_P(shortcuts, a_selection_is_right_whatever_the_last_one_kept) {
    if (ran_in_form()) return;
    const words host = listed(40'000, [](std::uint32_t i) { return i * 7919 % 1000; });
    const array<std::uint32_t> x(weighted_workers({1}), host);
    const auto check = [&](std::uint32_t least) {
        words expected;
        std::ranges::copy_if(host, std::back_inserter(expected),
                             [&](std::uint32_t value) { return value >= least; });
        EXPECT_TRUE(holds(yoke::copy_if(x, x >= least), expected)) << least;
    };
    for (const std::uint32_t least : {900, 880, 500, 990, 800, 1000, 0, 900}) check(least);
    EXPECT_EQ(calls_in("clEnqueueCopyBuffer", [&] { check(890); }), GetParam() == "cpu" ? 1U : 0U);

    // The smaller block is done without where only the first fits.
    check(720);
    const yoke::worker worker = x.team()[0];
    worker.limit_memory(worker.memory().in_use + host.size() * sizeof host[0] * 5 / 4);
    check(720);
}

TEST_P(shortcuts, a_reduction_by_key_is_right_whatever_the_last_one_gave) {
    if (ran_in_form()) return;
    const yoke::team workers = weighted_workers({1, 1});
    constexpr std::uint32_t size = 42'000;
    for (const std::uint32_t length : {100, 70, 7, 2, 42'000, 1}) {
        const auto keys = listed(size, [&](std::uint32_t i) { return i / length; });
        const auto runs = yoke::run_length_encode(array<std::uint32_t>(workers, keys));
        EXPECT_TRUE(holds(runs.keys, listed(size / length, std::identity{}))) << length;
        EXPECT_TRUE(holds(runs.values, std::vector<std::uint64_t>(size / length, length))) << length;
    }
}

TEST_P(shortcuts, a_sort_skips_equal_digits_and_uses_order_that_is_there) {
    if (ran_in_form()) return;
    constexpr std::uint32_t size = 5003;
    const auto launches_for = [](const words& host) {
        words order = listed(size, std::identity{});
        array<std::uint32_t> keys(weighted_workers({1}), host);
        array<std::uint32_t> values(keys.team(), order);
        const std::size_t launches =
            calls_in("clEnqueueNDRangeKernel", [&] { yoke::sort_by_key(keys, values); });
        std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return host[i]; });
        EXPECT_TRUE(holds(values, order));
        EXPECT_TRUE(holds(keys, listed(size, [&](std::uint32_t i) { return host[order[i]]; })));
        return launches;
    };
    const auto with_bits = [](std::uint32_t mask) {
        return listed(size,
                      [&](std::uint32_t i) { return (i * 2654435761U & mask) | (0x12345678U & ~mask); });
    };
    const std::size_t looking = launches_for(listed(size, [](std::uint32_t i) { return i / 3 * 1000; }));
    EXPECT_LE(looking, 2U);
    const std::size_t pass = launches_for(with_bits(0x00100000)) - looking;
    EXPECT_EQ(launches_for(with_bits(0xff0000ff)), looking + 2 * pass);
    EXPECT_EQ(launches_for(with_bits(0xffffffff)), looking + 4 * pass);

    EXPECT_EQ(launches_for(listed(size, [](std::uint32_t i) { return size - i; })), looking + 1);
    // Turning these round would swap the ties.
    EXPECT_EQ(launches_for(listed(size, [](std::uint32_t i) { return (size - i) / 2; })), looking + 2 * pass);
    for (const std::uint32_t odd_one : {1U, 256U, 4096U, size - 2, size - 1})
        EXPECT_GT(launches_for(listed(size, [&](std::uint32_t i) { return i == odd_one ? 0 : i + 1; })),
                  looking);
}

TEST(sort, does_not_wait_on_a_lent_queue) {
    const yoke::ocl::device device = yoke::team::all()[0].device();
    const yoke::ocl::context context(device);
    const yoke::ocl::queue queue(context, device);
    array<std::uint32_t> x(yoke::adopt(queue), listed(9000, [](std::uint32_t i) { return 8999 - i; }));
    const auto gate = yoke::ocl::event::user(context);
    queue.barrier(gate);
    auto sorting = std::async(std::launch::async, [&] { yoke::sort(x); });
    EXPECT_EQ(sorting.wait_for(std::chrono::minutes(3)), std::future_status::ready);
    gate.complete();
    sorting.get();
    EXPECT_TRUE(holds(x, listed(9000, std::identity{})));
}

TEST_P(shortcuts, bytes_are_sorted_by_their_counts) {
    if (ran_in_form()) return;
    std::mt19937_64 random(6);
    for (const yoke::sort_order direction : {yoke::ascending, yoke::descending}) {
        auto host = yoke::test::some_values<std::int8_t>(9001, yoke::test::spread::skewed, random);
        array<std::int8_t> x(weighted_workers({1}), host);
        yoke::sort(x, direction);
        std::ranges::sort(host);
        if (direction == yoke::descending) std::ranges::reverse(host);
        EXPECT_TRUE(holds(x, host));
    }
}

TEST_P(shortcuts, a_scan_after_a_failed_one_is_right) {
    if (ran_in_form()) return;
    const auto x = array<std::uint32_t>::filled(weighted_workers({1}), 9000, 1);
    x.wait();
    for (const char* call : {"clEnqueueFillBuffer", "clEnqueueNDRangeKernel"}) {
        faults::fail_command({.call = call});
        EXPECT_TRUE(yoke::test::throws<yoke::error>([&] { yoke::inclusive_scan(x).wait(); })) << call;
        EXPECT_TRUE(holds(yoke::inclusive_scan(x), listed(9000, [](std::uint32_t i) { return i + 1; })));
    }
}

} // namespace
