/// Habits of real drivers, played by the fault layer against whole jobs.
#include "fault_layer/faults.hpp"
#include "reliability/jobs.hpp"
#include "support/expect.hpp"
#include "support/scratch_folder.hpp"
#include "support/teams.hpp"

#include <yoke/ocl.hpp>

namespace yoke::test {
namespace {

using namespace std::chrono_literals;

/// Calls `use` with a new worker, which knows only what the disk cache tells it, and gives that back.
void with_new_worker(const std::function<void(const worker&)>& use) {
    const ocl::device device = ocl::device::retain(faults::device(0));
    const worker lent = adopt(device.get(), ocl::context(device).get());
    use(lent);
    remove(lent);
}

bool ran_with_faults_and_empty_cache() {
    const scratch_folder folder;
    return ran_with_faults({"YOKE_CACHE=on", "YOKE_CACHE_DIR=" + folder.path()});
}

TEST(drivers, work_runs_on_the_healthy_platform_beside_an_empty_and_a_broken_one) {
    if (ran_with_faults()) return;
    faults::pose_as_discrete_gpu(faults::device(0));
    faults::add_platform("Empty");
    cl_platform_id broken = faults::add_platform("Broken", {faults::device(0)});
    faults::fail_call({.call = "clCreateContext", .platform = broken, .times = faults::always});
    EXPECT_TRUE(jobs::split_launch(team::all(), 1));
    EXPECT_TRUE(jobs::fused_expression(team::all(), 2));
    EXPECT_EQ(list_devices().skipped.size(), 2U);
}

TEST(drivers, no_result_depends_on_clfinish_which_may_return_early) {
    if (ran_with_faults()) return;
    const team workers = weighted_workers({1, 1, 1});
    faults::slow_down(nullptr, 0ns, 5ms);
    for (const jobs::job job :
         {jobs::split_launch, jobs::fused_expression, jobs::resident_launch, jobs::scan})
        EXPECT_TRUE(job(workers, 1));
    workers.wait();
    EXPECT_EQ(faults::calls("clFinish"), 0U);
}

TEST(drivers, arguments_are_checked_on_a_warm_cache_though_a_binary_does_not_describe_them) {
    if (ran_with_faults_and_empty_cache()) return;
    with_new_worker([](const worker& cold) { parameters_of(cold, jobs::add_kernel(), grid(32)); });
    faults::fail_call(
        {.call = "clGetKernelArgInfo", .times = faults::always, .code = CL_KERNEL_ARG_INFO_NOT_AVAILABLE});
    const std::size_t compilations = faults::calls("clCreateProgramWithSource");
    with_new_worker([](const worker& warm) {
        const auto add = [&](const std::vector<argument>& arguments) {
            run(warm, jobs::add_kernel(), grid(32).local(32), arguments);
        };
        std::vector<float> floats(32);
        std::vector<int> ints(32);
        EXPECT_TRUE(throws<argument_error>([&] { add({inout(floats), 1}); }, {"'values'", "int*", "float"}));
        EXPECT_TRUE(throws<argument_error>([&] { add({inout(ints)}); }, {"'addend'", "missing"}));
        add({inout(ints), 2.0});
        EXPECT_EQ(ints, std::vector<int>(32, 2));
    });
    EXPECT_EQ(faults::calls("clCreateProgramWithSource"), compilations);
}

TEST(drivers, the_first_call_does_not_wait_for_a_binary_which_takes_a_second_build) {
    if (ran_with_faults_and_empty_cache()) return;
    faults::delay_call("clGetProgramInfo", nullptr, 500ms);
    with_new_worker([](const worker& cold) {
        const array<int> x(cold, {1, 2});
        const array<int> y = 3 * x + x;
        EXPECT_EQ(inspect_cache().kernels, 0U);
        EXPECT_EQ(y.to_vector(), (std::vector{4, 8}));
    });
    EXPECT_EQ(inspect_cache().kernels, 1U);
}

TEST(drivers, a_binary_may_be_stored_while_its_kernel_runs) {
    if (ran_with_faults_and_empty_cache()) return;
    // PoCL mixes up its loaded kernels only if their work-group size is a required one.
    const kernel churn(source::from_string(R"(
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void churn(volatile global uint* count, uint rounds) {
    while (rounds-- > 0) *count += 1;
})"),
                       "churn");
    with_new_worker([&](const worker& cold) {
        std::vector<unsigned> count{0};
        unsigned expected = 0;
        for (; expected == 0 || (inspect_cache().kernels == 0 && expected < 4'000'000'000);
             expected += 1U << 24U)
            run(cold, churn, grid(1), inout(count), 1U << 24U);
        EXPECT_EQ(count[0], expected);
    });
    EXPECT_EQ(inspect_cache().kernels, 1U);
}

TEST(drivers, a_scan_on_one_new_context_after_another_is_right_and_leaves_no_reference) {
    if (ran_with_faults()) return;
    for (int round = 0; round < 50; ++round) {
        with_new_worker([](const worker& lent) {
            const array<int> sums = inclusive_scan(array<int>(lent, {1, 2, 3}));
            EXPECT_EQ(sums.to_vector(), (std::vector{1, 3, 6}));
        });
        ASSERT_EQ(faults::live_handles(), 0U) << round;
    }
}

} // namespace
} // namespace yoke::test
