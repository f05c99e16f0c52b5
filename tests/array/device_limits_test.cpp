#include "fault_layer/faults.hpp"
#include "support/expect.hpp"
#include "support/teams.hpp"

#include <yoke/yoke.hpp>

#include <algorithm>
#include <numeric>

namespace {

using yoke::array;
using yoke::test::ran_with_faults;
using yoke::test::throws;
using yoke::test::weighted_workers;
namespace faults = yoke::test::faults;
using counts = std::vector<std::size_t>;

constexpr std::size_t mib = std::size_t{1} << 20;

std::size_t launches() {
    return faults::calls("clEnqueueNDRangeKernel");
}

TEST(array_cost, a_statement_is_one_kernel_per_part_in_place_and_a_new_scalar_builds_nothing) {
    if (ran_with_faults({"YOKE_ZERO_COPY=off"})) return; // Else each worker makes a buffer to probe for it.
    const yoke::team workers = weighted_workers({1, 1, 1});
    const auto x = array<float>::filled(workers, 3000, 1);
    auto y = array<float>::filled(workers, 3000, 0);
    y = 2 * x + yoke::sqrt(y);
    const std::size_t builds = faults::calls("clBuildProgram");
    const std::size_t buffers = faults::calls("clCreateBuffer");
    const std::size_t before = launches();
    EXPECT_EQ(buffers, 6U);
    y = 0 * x + yoke::sqrt(y);
    EXPECT_EQ(launches(), before + 3);
    EXPECT_EQ(faults::calls("clBuildProgram"), builds);
    EXPECT_EQ(faults::calls("clCreateBuffer"), buffers);
    EXPECT_FLOAT_EQ(y[2999], 1.4142135F);
}

TEST(array_cost, events_and_memory_stay_bounded_over_100_000_operations) {
    if (ran_with_faults()) return;
    auto x = array<int>::filled(weighted_workers({1}), 64, 0);
    std::size_t most_events = 0;
    for (int round = 0; round < 100'000; ++round) {
        const array<int> forces_a_new_block = round % 2 == 0 ? x : array<int>();
        x += 1;
        if (round % 100 == 0)
            most_events = std::max(most_events, faults::live_handles(faults::handle::event));
    }
    EXPECT_EQ(x[63], 100'000);
    EXPECT_LT(most_events, 2000U);
    EXPECT_LT(faults::usage_of().most_bytes_held, mib);
}

TEST(array_limits, arrays_of_exactly_and_three_times_the_allocation_limit_work) {
    if (ran_with_faults()) return;
    faults::limit_allocation(nullptr, mib);
    for (const std::size_t size : {mib / 4, 3 * mib / 4, 3 * mib + 1}) {
        const array<std::uint8_t> narrow(weighted_workers({1}), std::vector<std::uint8_t>(size, 2));
        const array<int> wide = narrow * yoke::indices(size);
        EXPECT_EQ(yoke::sum(wide), std::int64_t(size * (size - 1)));
        EXPECT_EQ(yoke::argmax(wide), size - 1);
        EXPECT_EQ(wide.to_vector().back(), int(2 * (size - 1)));
    }
}

TEST(array_limits, a_cpu_beside_a_card_holds_only_what_the_card_cannot) {
    if (ran_with_faults()) return;
    faults::pose_as_discrete_gpu(faults::device(2));
    faults::limit_memory(faults::device(2), 16 * mib);
    {
        const array<char> fits(8 * mib);
        EXPECT_EQ(fits.shares(), (counts{8 * mib, 0, 0}));
        EXPECT_GE(faults::usage_of(faults::device(2)).bytes_held, 8 * mib);
    }
    const auto spills = array<char>::filled(24 * mib, 1);
    EXPECT_GT(spills.shares()[0], 12 * mib);
    EXPECT_GT(spills.shares()[1], 0U);
    const array<char> result = spills + spills;
    EXPECT_EQ(yoke::sum(result), std::int64_t(48 * mib));
}

TEST(array_limits, a_device_without_fp64_does_float_work_and_is_left_out_of_double_work) {
    if (ran_with_faults()) return;
    faults::hide_fp64(faults::device(2));
    const yoke::team workers = weighted_workers({1, 1, 1});
    array<float> x(workers, {1, 2, 3, 4, 5, 6});
    x = x * 0.5;
    EXPECT_EQ(x.shares(), (counts{2, 2, 2}));
    const std::size_t before = faults::calls("clEnqueueNDRangeKernel", faults::device(2));
    EXPECT_EQ(array<double>(x).shares(), (counts{3, 3, 0}));
    EXPECT_EQ(yoke::sum(yoke::cast<double>(x)), 10.5);
    x = yoke::cast<double>(x) * 2;
    EXPECT_EQ(x.to_vector(), (std::vector<float>{1, 2, 3, 4, 5, 6}));
    EXPECT_EQ(faults::calls("clEnqueueNDRangeKernel", faults::device(2)), before);
    EXPECT_TRUE(
        throws<yoke::no_device>([&] { array<double>(workers[2], 1); }, {"double", workers[2].name()}));
}

TEST(array_limits, a_worker_that_could_not_start_holds_nothing) {
    if (ran_with_faults()) return;
    faults::fail_call({.call = "clCreateContext", .device = faults::device(0), .times = faults::always});
    EXPECT_EQ(array<int>(10).shares(), (counts{0, 10, 0}));
    EXPECT_EQ(array<int>(yoke::team::all().with_weights({1, 1, 1}), 10).shares(), (counts{0, 5, 5}));
}

TEST(array_limits, idle_memory_is_given_up_for_a_larger_array) {
    if (ran_with_faults()) return;
    faults::limit_memory(nullptr, 64 * mib);
    const yoke::team one = weighted_workers({1});
    array<char>(one, 48 * mib).wait();
    EXPECT_EQ(array<char>::filled(one, 56 * mib, 7)[56 * mib - 1], 7);
}

TEST(array_failure, memory_refused_at_first_use_is_out_of_memory_and_the_next_job_works) {
    if (ran_with_faults()) return;
    faults::limit_memory(nullptr, 16 * mib, faults::refused::at_first_use);
    const yoke::team one = weighted_workers({1});
    faults::set_info(nullptr, CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong{16 * mib});
    EXPECT_TRUE(throws<yoke::out_of_memory>([&] { array<char>(one, 32 * mib)[0]; }, {one[0].name(), "MiB"}));
    EXPECT_EQ(array<char>::filled(one, mib, 7)[5], 7);
}

TEST(array_failure, nothing_computed_from_a_failed_kernel_can_be_read) {
    if (ran_with_faults()) return;
    const yoke::team workers = weighted_workers({1, 1});
    auto x = array<int>::filled(workers, 100, 1);
    const auto sound = array<int>::filled(workers, 100, 5);
    workers.wait();
    faults::fail_command({.call = "clEnqueueNDRangeKernel", .device = faults::device(1)});
    x += 1;

    using yoke::launch_error;
    for (int attempt = 0; attempt < 2; ++attempt) {
        EXPECT_TRUE(throws<launch_error>([&] { yoke::sum(x); }));
        EXPECT_TRUE(throws<launch_error>([&] { x.to_vector(); }));
        EXPECT_TRUE(throws<launch_error>([&] { x.wait(); }));
        EXPECT_TRUE(throws<launch_error>([&] { array<int>(x + 1)[99]; }));
        EXPECT_TRUE(throws<launch_error>([&] { x.to(workers[0])[99]; }));
        EXPECT_TRUE(throws<launch_error>([&] { x.set(98, 0), x[99]; }));
        EXPECT_TRUE(throws<launch_error>([&] { x.assign(98, sound.slice(0, 1)), x[99]; }));
    }
    EXPECT_EQ(yoke::sum(sound), 500);
    x = sound + 1;
    EXPECT_EQ(yoke::sum(x), 600);
}

/// Uploads, copies within and between workers, computes in place, reduces and downloads.
void expect_right_job(const yoke::team& workers) {
    array<int> x(workers, {1, 2, 4, 8, 16, 32});
    const array<int> kept = x;
    x.set(0, 0);
    x.assign(0, x.slice(3, 6) - kept.slice(0, 3));
    x += 1;
    EXPECT_EQ(yoke::sum(x), 111);
    EXPECT_EQ(x.to_vector(), (std::vector{8, 15, 29, 9, 17, 33}));
}

TEST(array_failure, whichever_call_or_command_fails_the_answer_is_right_or_an_error) {
    if (ran_with_faults({"YOKE_ZERO_COPY=off"})) return;
    const yoke::team workers = weighted_workers({1, 1});
    expect_right_job(workers);
    for (const auto inject : {faults::fail_call, faults::fail_command}) {
        std::size_t errors = 0;
        for (std::size_t nth = 1, fired = SIZE_MAX; fired != faults::fired(); ++nth) {
            SCOPED_TRACE(nth);
            fired = faults::fired();
            inject({.nth = nth});
            try {
                expect_right_job(workers);
            } catch (const yoke::error&) {
                ++errors;
            }
            faults::heal();
            expect_right_job(workers);
        }
        EXPECT_GT(errors, 10U);
    }
}

} // namespace
