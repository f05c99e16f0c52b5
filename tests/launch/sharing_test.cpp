/// Who gets how much of a launch, on devices that the fault layer makes unlike.
#include "fault_layer/faults.hpp"
#include "launch/kernels.hpp"
#include "support/child_process.hpp"
#include "support/scratch_folder.hpp"

#include <yoke/ocl.hpp>

#include <iostream>

namespace yoke::test {
namespace {

using namespace std::chrono_literals;

/// The three workers in the layer's order.
team layer_workers() {
    std::vector<ocl::device> devices;
    devices.reserve(3);
    for (std::size_t i = 0; i < 3; ++i) devices.push_back(ocl::device::retain(faults::device(i)));
    return team::of(devices);
}

TEST(sharing, a_much_slower_worker_gets_much_less) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return; // no rates from when the devices were not slowed
    const team workers = layer_workers();
    const grid items = grid(80000).local(8);
    checked_saxpy(workers.with_weights({1, 1, 1}), items); // builds
    faults::slow_down(faults::device(0), 1ms);
    faults::slow_down(faults::device(1), 20us);
    faults::slow_down(faults::device(2), 20us);
    const run_report report = checked_saxpy(workers, items);
    EXPECT_LT(report.workers[0].items, 8000U) << report;
    EXPECT_GT(std::min(report.workers[1].items, report.workers[2].items), 16000U) << report;
}

/// A card that claims to be very fast, and the CPU. The CPU's least chunk of 10,000 groups is expected to
/// take over a third of the card's time for them all, so no first launch can hide a trial, however slowly it
/// goes.
team card_and_cpu() {
    faults::pose_as_discrete_gpu(faults::device(0));
    faults::set_info(faults::device(0), CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{2});
    faults::set_info(faults::device(0), CL_DEVICE_MAX_CLOCK_FREQUENCY, cl_uint{400'000});
    const team workers = layer_workers();
    return team({workers[0], workers[1]});
}

TEST(sharing, a_far_slower_worker_neither_builds_nor_runs_until_the_work_so_far_repays_a_trial) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return;
    const team workers = card_and_cpu();
    const grid items = grid(80000).local(8);
    checked_saxpy(workers,
                  grid(8).local(8)); // its time, with the driver's compiling, counts for small launches
    run_report report = checked_saxpy(workers, items);
    EXPECT_EQ(faults::calls("clBuildProgram", faults::device(1)), 0U);
    EXPECT_TRUE(mentions(report.workers[1].note, {"probably far slower"}));

    faults::slow_down(faults::device(0), 1us);
    for (int launch = 0; launch < 300 && report.workers[1].items == 0; ++launch)
        report = checked_saxpy(workers, items);
    EXPECT_GT(report.workers[1].items, 0U) << report;

    // From then on its measured rate counts, and no longer what was expected. The busier the machine, the
    // lower that rate, so the card is slowed until it is the slower one.
    for (int launch = 0; launch < 18 && report.workers[1].items <= 40000; ++launch) {
        faults::slow_down(faults::device(0), 4us * (1 << (launch / 3)));
        report = checked_saxpy(workers, items);
    }
    EXPECT_GT(report.workers[1].items, 40000U) << report;
}

TEST(sharing, a_far_slower_worker_steps_in_at_once_for_a_best_one_that_cannot_build_or_run) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return;
    const team workers = card_and_cpu();
    std::size_t size = 240;
    for (const char* const call : {"clBuildProgram", "clEnqueueNDRangeKernel"}) {
        faults::heal();
        faults::fail_call({.call = call, .device = faults::device(0), .times = faults::always});
        size *= 16; // another kind of launch
        EXPECT_EQ(checked_saxpy(workers, grid(size).local(8)).workers[1].items, size) << call;
    }
}

bool stood_aside(const run_report::share& share) {
    return share.note.find("stood aside") != std::string::npos;
}

TEST(sharing, workers_that_once_seemed_slow_are_measured_again_also_while_they_stand_aside) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return;
    const team workers = layer_workers();
    const grid items = grid(8000).local(8);
    checked_saxpy(workers.with_weights({1, 1, 1}), items); // builds
    faults::slow_down(nullptr, 0ns, 300ms);
    faults::slow_down(faults::device(0), 20us);
    run_report report = checked_saxpy(workers, items);
    for (int launch = 0; launch < 7 && !stood_aside(report.workers[1]); ++launch)
        report = checked_saxpy(workers, items);
    if (!stood_aside(report.workers[1])) GTEST_SKIP() << "the machine is too busy for a trial alone";

    faults::slow_down(nullptr, 20us);
    // The team may win a few launches yet, and then wait 8 for its next. The one after that is 64 away.
    for (int launch = 0; launch < 32 && report.workers[1].items == 0; ++launch)
        report = checked_saxpy(workers, items);
    EXPECT_GT(report.workers[1].items, 0U) << report;
}

TEST(sharing, a_leader_is_tried_alone_and_if_it_then_refuses_the_others_step_in) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return;
    const team workers = layer_workers();
    const grid items = grid(8000).local(8);
    checked_saxpy(workers.with_weights({1, 1, 1}), items); // builds
    faults::slow_down(faults::device(0), 400us);
    faults::slow_down(faults::device(1), 20us);
    faults::slow_down(faults::device(2), 400us);
    run_report report = checked_saxpy(workers, items);
    for (int launch = 0; launch < 30 && !stood_aside(report.workers[0]); ++launch)
        report = checked_saxpy(workers, items);
    ASSERT_TRUE(stood_aside(report.workers[0]) && stood_aside(report.workers[2])) << report;
    EXPECT_EQ(report.workers[1].items, 8000U);

    // Its first launch alone only showed its rate, so the next is a trial too.
    faults::fail_call(
        {.call = "clEnqueueNDRangeKernel", .device = faults::device(1), .times = faults::always});
    report = checked_saxpy(workers, items);
    EXPECT_EQ(report.workers[0].items + report.workers[2].items, 8000U) << report;
}

TEST(sharing, a_worker_that_is_still_building_holds_nobody_up) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return;
    const team workers = layer_workers();
    const grid items = grid(800).local(8);
    checked_saxpy(workers[1], items);
    faults::delay_call("clBuildProgram", faults::device(0), 3s);
    const run_report report = checked_saxpy(workers, items);
    EXPECT_EQ(report.workers[0].items, 0U);
    EXPECT_TRUE(mentions(report.workers[0].note, {"still starting or building"}));
}

TEST(sharing, a_worker_that_cannot_build_or_start_leaves_its_share_to_the_others) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return;
    faults::fail_call({.call = "clBuildProgram", .device = faults::device(0), .times = faults::always});
    faults::fail_call(
        {.call = "clEnqueueNDRangeKernel", .device = faults::device(2), .times = faults::always});
    const run_report report = checked_saxpy(layer_workers().with_weights({1, 1, 1}), grid(240).local(8));
    EXPECT_EQ(items_by_worker(report), (std::vector<std::size_t>{0, 240, 0}));
    EXPECT_TRUE(mentions(report.workers[0].note, {"left out"}));
    EXPECT_TRUE(mentions(report.workers[2].note, {"CL_OUT_OF_RESOURCES"}));
}

TEST(sharing, double_work_leaves_out_a_device_with_no_fp64_and_float_work_does_not) {
    if (ran_with_faults()) return;
    faults::hide_fp64(faults::device(1));
    const team workers = layer_workers().with_weights({1, 1, 1});
    EXPECT_EQ(checked_saxpy(workers, grid(240).local(8)).workers[1].items, 80U);
    const kernel code =
        kernel_from("third", "kernel void third(global double* x) { x[get_global_id(0)] /= 3; }");
    std::vector<double> x(240, 1);
    const run_report report = run(workers, code, grid(240).local(8), inout(x).split());
    EXPECT_EQ(x, std::vector(240, 1.0 / 3));
    EXPECT_EQ(report.workers[1].items, 0U);
    EXPECT_TRUE(mentions(report.workers[1].note, {"double"}));
}

TEST(sharing, the_chosen_local_size_suits_every_device_and_kernel) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return;
    faults::limit_work_group(faults::device(0), 896);
    faults::limit_work_group(faults::device(1), 64);
    faults::limit_kernel_work_group(faults::device(2), 12);
    const team workers = layer_workers().with_weights({1, 1, 1});
    EXPECT_EQ(items_by_worker(checked_saxpy(workers, grid(3 << 16))), std::vector<std::size_t>(3, 1 << 16));
    const run_report report = checked_saxpy(workers, grid(3 * 128).local(128));
    EXPECT_EQ(items_by_worker(report), (std::vector<std::size_t>{3 * 128, 0, 0}));
    EXPECT_TRUE(mentions(report.workers[2].note, {"limit of 12"}));
}

/// One of the two processes of the next test. It prints how many chunks the slow worker got.
void launch_with_a_slow_worker() {
    // Like devices share their memories. Another name would hide that they also share PoCL's loaded kernels.
    faults::set_info(faults::device(0), CL_DRIVER_VERSION, "1 slow");
    const team workers = layer_workers();
    const grid items = grid(8000).local(8);
    checked_saxpy(workers.with_weights({1, 1, 1}), items);
    faults::slow_down(faults::device(0), 100ms);
    faults::slow_down(faults::device(1), 10us);
    std::cout << "slow chunks: " << checked_saxpy(workers, items).workers[0].chunks << '\n';
}

TEST(sharing, a_second_process_remembers_that_a_worker_is_too_slow) {
    if (ran_with_faults()) return;
    if (std::getenv("YOKE_TEST_IS_GRANDCHILD") != nullptr) return launch_with_a_slow_worker();
    const scratch_folder cache;
    const auto output = [&] {
        const child_result child = run_child({"/proc/self/exe", "--gtest_filter=sharing.a_second_process_*"},
                                             {"YOKE_CACHE_DIR=" + cache.path(), "YOKE_TEST_IS_GRANDCHILD=1"});
        return child.out + child.err;
    };
    EXPECT_TRUE(mentions(output(), {"slow chunks: 1", "PASSED"}));
    EXPECT_TRUE(mentions(output(), {"slow chunks: 0", "PASSED"}));
}

} // namespace
} // namespace yoke::test
