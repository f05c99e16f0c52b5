/// Habits of real drivers, played by the fault layer against whole jobs.
#include "fault_layer/assembler.hpp"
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

TEST(drivers, chunks_of_any_length_have_one_local_size_which_a_driver_would_choose_by_the_length) {
    const kernel measure(source::from_string(R"(kernel void measure(global int* sizes) {
        sizes[get_group_id(0) * get_local_size(0) + get_local_id(0)] = get_local_size(0);
    })"),
                         "measure");
    std::vector<int> sizes(std::size_t{3} * 5 * 7 * 1024);
    const run_report report =
        run(weighted_workers({3, 5, 7}), measure, grid(sizes.size()), out(sizes).split());
    for (const auto& share : report.workers) EXPECT_GT(share.items, 0U);
    EXPECT_GT(sizes[0], 1);
    EXPECT_EQ(sizes, std::vector(sizes.size(), sizes[0]));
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

const char* const kernels_with_and_without_parameters = R"(
#define IDLE(number) kernel void idle_##number(void) {}
IDLE(1)
kernel void idle() {}
kernel void fill(global int* values, int value) { values[get_global_id(0)] = value; })";

void expect_checked_and_split_beside_kernels_without_parameters(const team& workers) {
    const source text = source::from_string(kernels_with_and_without_parameters);
    const kernel fill(text, "fill");
    std::vector<float> floats(6);
    std::vector<int> ints(6);
    EXPECT_TRUE(throws<argument_error>([&] { run(workers, fill, grid(6).local(1), out(floats).split(), 7); },
                                       {"'values'", "int*", "float"}));
    const run_report report = run(workers, fill, grid(6).local(1), out(ints).split(), 7.0);
    EXPECT_EQ(ints, std::vector<int>(6, 7));
    EXPECT_EQ(report.workers.at(0).items, 6 / workers.size());
    EXPECT_EQ(run(workers[0], kernel(text, "idle"), grid(6).local(1)).workers.at(0).items, 6U);
}

TEST(drivers, arguments_are_checked_beside_a_kernel_without_parameters) {
    expect_checked_and_split_beside_kernels_without_parameters(weighted_workers({1, 1}));
}

TEST(drivers, arguments_are_checked_though_a_kernel_without_parameters_breaks_the_assembler) {
    if (ran_with_faults_and_empty_cache()) return;
    faults::misassemble_kernels_without_parameters();
    expect_checked_and_split_beside_kernels_without_parameters(weighted_workers({1, 1}));
}

TEST(drivers, one_more_build_describes_all_parameters_that_the_assembler_could_not) {
    if (ran_with_faults()) return;
    faults::misassemble_kernels_without_parameters();
    {
        const auto program = ocl::program::from_source(ocl::context(ocl::device::retain(faults::device(0))),
                                                       kernels_with_and_without_parameters);
        program.build("-cl-kernel-arg-info -Werror -cl-kernel-arg-info");
        EXPECT_EQ(faults::calls("clBuildProgram"), 2U);
        const ocl::kernel fill(program, "fill");
        EXPECT_EQ(fill.arg(0).value_or(ocl::arg_info()).type, "int*");
        EXPECT_EQ(fill.arg(1).value_or(ocl::arg_info()).name, "value");
        EXPECT_EQ(ocl::kernel(program, "idle").arg_count(), 0U);
        EXPECT_EQ(faults::calls("clBuildProgram"), 3U);
    }
    EXPECT_EQ(faults::live_handles(), 0U);
}

TEST(drivers, only_a_part_that_would_break_the_assembler_is_compiled_without_descriptions) {
    if (ran_with_faults()) return;
    faults::add_platform("NVIDIA CUDA", {faults::device(0)});
    faults::misassemble_kernels_without_parameters();
    const ocl::context context(ocl::device::retain(faults::device(0)));
    const auto options_used_for = [&](const char* text) {
        const auto part = ocl::program::from_source(context, text);
        part.compile("-cl-kernel-arg-info -DKEPT");
        std::string options(100, '\0');
        clGetProgramBuildInfo(part.get(), faults::device(0), CL_PROGRAM_BUILD_OPTIONS, options.size(),
                              options.data(), nullptr);
        return options;
    };
    EXPECT_EQ(options_used_for("kernel void idle() {}").find("-cl-kernel-arg-info"), std::string::npos);
    EXPECT_TRUE(mentions(options_used_for("kernel void busy(int n) {}"), {"-cl-kernel-arg-info", "-DKEPT"}));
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
