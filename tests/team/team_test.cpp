#include "team/application.hpp"

#include <cmath>
#include <sstream>

namespace yoke::test {
namespace {

std::string printed(const team& workers) {
    std::ostringstream text;
    text << workers;
    return text.str();
}

TEST(team, twins_of_one_name_are_all_kept_in_a_stable_order) {
    const std::vector<ocl::device> devices = pocl_devices();
    ASSERT_EQ(devices.size(), 3U);
    ASSERT_EQ(devices[0].name(), devices[2].name());
    const team workers = team::of(on_pocl());
    EXPECT_EQ(workers.devices(), devices);
    EXPECT_EQ(workers.contexts().size(), 3U);
    EXPECT_EQ(workers, team::of({devices[0].platform()}));
    EXPECT_EQ(workers, team::of(ocl::filters::type(CL_DEVICE_TYPE_CPU) && on_pocl()));
    EXPECT_EQ(workers, team::matching("portable"));
}

TEST(team, a_list_of_devices_keeps_its_order_and_loses_its_repeats) {
    const std::vector<ocl::device> devices = pocl_devices();
    const team workers = team::of({devices.at(2), devices[0], devices[2]});
    EXPECT_EQ(workers.devices(), (std::vector{devices[2], devices[0]}));
    EXPECT_EQ(workers[1], team::of(on_pocl())[0]);
}

TEST(team, an_empty_list_a_null_object_and_a_repeated_worker_are_refused) {
    EXPECT_TRUE(throws<argument_error>([] { team(std::vector<worker>{}); }, {"at least one worker"}));
    EXPECT_TRUE(
        throws<argument_error>([] { team::of(std::vector<ocl::device>{}); }, {"at least one device"}));
    EXPECT_TRUE(
        throws<argument_error>([] { team::of(std::vector<ocl::context>{}); }, {"at least one context"}));
    EXPECT_TRUE(
        throws<argument_error>([] { team::of(std::vector<ocl::platform>{}); }, {"at least one platform"}));
    EXPECT_TRUE(
        throws<argument_error>([] { team::of({pocl_devices().at(0), ocl::device()}); }, {"index 1 is null"}));
    const worker first = team::all()[0];
    EXPECT_TRUE(throws<argument_error>([&] { team(std::vector{first, first}); }, {"twice"}));
    EXPECT_TRUE(throws<argument_error>([&] { team{first}[1]; }, {"team of 1", "index 1"}));
}

TEST(team, a_filter_that_keeps_nothing_gives_each_reason) {
    EXPECT_TRUE(throws<no_device>([] { team::of(ocl::filters::extension("cl_no_such")); },
                                  {"cl_no_such", pocl_devices().at(0).name()}));
}

TEST(team, weights_are_checked_and_count_in_equality) {
    const team workers = team::of(on_pocl());
    EXPECT_EQ(workers.with_weights({1, 0, 2}).weights(), (std::vector<double>{1, 0, 2}));
    EXPECT_FALSE(workers.with_weights({1, 0, 2}) == workers);
    for (const std::vector<double>& wrong :
         {std::vector<double>{1, 2}, {1, -1, 1}, {0, 0, 0}, {1, std::nan(""), 1}, {1, HUGE_VAL, 1}})
        EXPECT_TRUE(throws<argument_error>([&] { std::ignore = workers.with_weights(wrong); }, {"weight"}));
}

TEST(team, prints_a_line_for_each_worker) {
    const team workers = team::of(on_pocl()).with_weights({1, 2.5, 1});
    const std::string text = printed(workers);
    EXPECT_EQ(std::ranges::count(text, '\n'), 3);
    EXPECT_TRUE(mentions(text, {"worker " + std::to_string(workers[2].id()) + ": " + workers[2].name(),
                                "Portable Computing Language", "weight 2.5"}));
}

TEST(team, lent_contexts_give_a_worker_for_each_device_and_stay_the_applications) {
    const std::vector<ocl::device> devices = pocl_devices();
    const ocl::context pair({devices.at(1), devices.at(2)});
    const ocl::context single(devices[0]);
    const team workers = team::of({pair, single, pair});
    EXPECT_EQ(workers.devices(), (std::vector{devices[1], devices[2], devices[0]}));
    EXPECT_EQ(workers.contexts(), (std::vector{pair, single}));
    EXPECT_TRUE(mentions(printed(workers), {"adopted"}));
    EXPECT_EQ(sum(array<int>::filled(workers.with_weights({1, 1, 1}), 3000, 1)), 3000);
    for (const worker& member : workers) remove(member);
    const ocl::queue still_works(pair, devices[2]);
    EXPECT_NO_THROW(still_works.fill(ocl::buffer(pair, 4), 0, 4, 7).wait());
}

TEST(team, if_one_lent_context_cannot_start_none_stays_adopted) {
    if (ran_with_faults()) return;
    const std::vector<ocl::device> devices = pocl_devices();
    const std::vector contexts{ocl::context(devices.at(0)), ocl::context(devices.at(1))};
    const std::size_t registered = workers().size();
    const std::size_t handles = faults::live_handles();
    faults::fail_call({.call = "clCreateCommandQueue", .device = devices[1].get(), .times = faults::always});
    EXPECT_TRUE(throws<no_device>([&] { team::of(contexts); }, {"could not start", "clCreateCommandQueue"}));
    EXPECT_EQ(workers().size(), registered);
    EXPECT_EQ(faults::live_handles(), handles);
}

TEST(team, spans_two_platforms) {
    if (ran_with_second_platform()) return;
    const std::vector<ocl::device> pocl = pocl_devices();
    ASSERT_EQ(pocl.size(), 3U);
    const ocl::device other = second_platform_devices().at(0);
    const team workers = team::of({ocl::context(other), ocl::context({pocl[0], pocl[1]})});
    ASSERT_EQ(workers.devices(), (std::vector{other, pocl[0], pocl[1]}));
    EXPECT_NE(workers[0].properties().platform, workers[1].properties().platform);

    const std::vector<int> from = steps(96);
    std::vector<int> to(96);
    const run_report report = run(workers.with_weights({1, 1, 1}), shift_kernel(), grid(96).local(8),
                                  in(from).split(), out(to).split(), 5);
    EXPECT_EQ(to, steps(96, 5));
    for (const run_report::share& share : report.workers) EXPECT_EQ(share.items, 32U) << report;
    for (const worker& member : workers) remove(member);

    // By platform, one CPU under two drivers is taken once, and a GPU is a device of its own.
    const bool is_the_same_cpu = other.type() == CL_DEVICE_TYPE_CPU;
    const std::vector<ocl::device> taken = team::of({other.platform(), pocl[0].platform()}).devices();
    const bool has_both = std::ranges::count(taken, other) > 0 && std::ranges::count(taken, pocl[0]) > 0;
    EXPECT_EQ(has_both, !is_the_same_cpu);
}

TEST(scoped_team, nests_and_belongs_to_its_thread) {
    const team all = team::all();
    const scoped_team outer(all[1]);
    {
        const scoped_team inner(all[2]);
        EXPECT_EQ(team::current(), team(all[2]));
        EXPECT_EQ(std::async(std::launch::async, team::current).get(), all);
    }
    EXPECT_EQ(team::current(), team(all[1]));
}

TEST(scoped_team, scopes_may_end_in_any_order) {
    const team all = team::all();
    auto first = std::make_unique<scoped_team>(all[1]);
    auto second = std::make_unique<scoped_team>(all[2]);
    first.reset();
    EXPECT_EQ(team::current(), team(all[2]));
    second.reset();
    EXPECT_EQ(team::current(), all);
}

TEST(shared_context, has_the_preferred_device_first_one_context_and_a_queue_each) {
    const std::vector<ocl::device> devices = pocl_devices();
    const team shared = team::shared_context(devices.at(1), ocl::filters::version({1, 2}));
    EXPECT_EQ(shared.devices(), (std::vector{devices[1], devices[0], devices[2]}));
    ASSERT_EQ(shared.contexts().size(), 1U);
    for (const worker& member : shared) EXPECT_EQ(member.queue().device(), member.device());
    EXPECT_TRUE(shared.left_out().empty());
    EXPECT_EQ(team::shared_context("portable")[1], shared[0]);
}

TEST(shared_context, says_why_each_other_device_does_not_qualify) {
    if (ran_with_faults()) return;
    faults::set_info(faults::device(0), CL_DEVICE_NAME, "old");
    faults::set_info(faults::device(0), CL_DEVICE_VERSION, "OpenCL 1.2 old");
    faults::set_info(faults::device(2), CL_DEVICE_NAME, "coarse");
    faults::set_info(faults::device(2), CL_DEVICE_SVM_CAPABILITIES,
                     cl_bitfield{CL_DEVICE_SVM_COARSE_GRAIN_BUFFER});
    const std::vector<ocl::device> devices = pocl_devices();
    const auto needs = ocl::filters::version({2, 0}) && ocl::filters::svm(CL_DEVICE_SVM_FINE_GRAIN_BUFFER);

    const team shared = team::shared_context(devices.at(1), needs);
    EXPECT_EQ(shared.devices(), std::vector{devices[1]});
    ASSERT_EQ(shared.left_out().size(), 2U);
    EXPECT_TRUE(mentions(shared.left_out()[0].reason, {"1.2", "2.0"}));
    EXPECT_TRUE(mentions(shared.left_out()[1].reason, {"fine-grained SVM"}));
    EXPECT_TRUE(mentions(printed(shared), {"left out: old", "left out: coarse"}));
    EXPECT_TRUE(
        throws<no_device>([&] { team::shared_context(devices[2], needs); }, {"'coarse'", "fine-grained"}));
    EXPECT_TRUE(throws<no_device>([] { team::shared_context("old"); }, {"SVM", "old"}));
    EXPECT_TRUE(throws<argument_error>([&] { team::shared_context(devices[1], ocl::filters::svm(1 << 9)); }));
}

TEST(shared_context, like_devices_build_a_kernel_once) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return;
    const team shared = team::shared_context().with_weights({1, 1, 1});
    const std::vector<int> from = steps(96);
    std::vector<int> to(96);
    const run_report report =
        run(shared, shift_kernel(), grid(96).local(8), in(from).split(), out(to).split(), 1);
    EXPECT_EQ(to, steps(96, 1));
    EXPECT_EQ(report.builds.compiled, 1U);
    for (const worker& member : shared) EXPECT_GE(faults::usage_of(member.device().get()).work_items, 32U);
}

} // namespace
} // namespace yoke::test
