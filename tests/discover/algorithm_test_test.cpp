/// The part of the self-test that runs yoke's own sum, prefix sum and sort.
#include "fault_layer/faults.hpp"
#include "support/expect.hpp"
#include "support/scratch_folder.hpp"
#include "yoke/ocl.hpp"
#include "yoke/yoke.hpp"

namespace yoke::test {
namespace {

/// Has every work-item of the kernel that begins with `head` do the work of the first.
void spoil_kernel(cl_device_id device, const std::string& head) {
    faults::miscompile(device, head, "\n#define get_group_id(d) 0\n#define get_global_id(d) 0\n" + head);
}

void spoil_sums_of_the_first_device() {
    faults::set_info(faults::device(0), CL_DEVICE_NAME, "Weak");
    spoil_kernel(faults::device(0), "void reduce(");
}

bool ran_with_no_verdict() {
    return ran_with_faults({"YOKE_SELF_TEST=on", "YOKE_CACHE=off"});
}

run_report fill_with_ones(const team& workers) {
    static const kernel fill(
        source::from_string("kernel void fill(global int* a) { a[get_global_id(0)] = 1; }"), "fill");
    std::vector<int> ones(3);
    run_report report = run(workers, fill, grid(3).local(1), out(ones).split());
    EXPECT_EQ(ones, (std::vector{1, 1, 1}));
    return report;
}

TEST(algorithm_test, names_the_algorithm_that_a_faulty_compiler_gets_wrong) {
    if (ran_with_no_verdict()) return;
    const auto verdict = [] {
        return ocl::self_test(ocl::device::retain(faults::device(0))).value_or("passed");
    };
    faults::miscompile(nullptr, "before.exists = turn.own != 0;", "before.exists = false;");
    EXPECT_TRUE(mentions(verdict(), {"a prefix sum"}));
    faults::heal();
    spoil_kernel(nullptr, "void scatter_runs(");
    EXPECT_TRUE(mentions(verdict(), {"a sort"}));
    EXPECT_EQ(faults::live_handles(faults::handle::memory), 0U);
}

TEST(algorithm_test, a_device_whose_sums_are_wrong_gets_no_array_and_then_no_work) {
    if (ran_with_no_verdict()) return;
    spoil_sums_of_the_first_device();
    const team everyone = team::all().with_weights({1, 1, 1});
    EXPECT_EQ(fill_with_ones(everyone).workers[0].items, 1U); // a user's kernel does not wait for this part

    const array<float> ones(everyone, std::vector<float>(100'000, 1));
    EXPECT_EQ(ones.shares(), (std::vector<std::size_t>{0, 50'000, 50'000}));
    EXPECT_EQ(sum(ones), 100'000);
    EXPECT_TRUE(throws<no_device>([&] { array<float>(everyone[0], 1); }, {"'Weak'", "self-test", "a sum"}));
    EXPECT_TRUE(mentions(fill_with_ones(everyone).workers[0].note, {"self-test"}));
    EXPECT_EQ(team::matching("all").size(), 2U);
    EXPECT_EQ(array<int>(team::matching("weak"), std::vector{7}).to_vector(), std::vector{7});
}

TEST(algorithm_test, a_later_process_leaves_the_device_out_and_builds_nothing) {
    if (std::getenv("TEST_IS_TESTED") == nullptr) {
        const scratch_folder cache;
        for (const char* setting : {"TEST_IS_TESTED=no", "TEST_IS_TESTED=yes"})
            if (!IsSkipped())
                ran_with_faults({"YOKE_SELF_TEST=on", "YOKE_CACHE_DIR=" + cache.path(), setting});
        return;
    }
    if (ran_with_faults()) return;
    spoil_sums_of_the_first_device();
    const device_listing listing = list_devices();
    ASSERT_EQ(listing.skipped.size(), 1U);
    EXPECT_TRUE(mentions(listing.skipped[0].reason, {"'Weak'", "a sum"}));
    EXPECT_EQ(array<int>(team::all(), std::vector{7}).shares(), (std::vector<std::size_t>{1, 0}));
    // Each of the two models builds one kernel for the basics and three for the algorithms.
    EXPECT_EQ(faults::calls("clBuildProgram"), std::getenv("TEST_IS_TESTED") == std::string("yes") ? 0U : 8U);
}

TEST(algorithm_test, neither_a_failed_call_nor_a_refused_kernel_is_a_verdict) {
    if (ran_with_no_verdict()) return;
    const worker alone = team::all()[0];
    alone.context();
    faults::miscompile(nullptr, "void scatter_runs(", "not OpenCL C (");
    faults::fail_call({.call = "clEnqueueNDRangeKernel"});
    EXPECT_TRUE(
        throws<no_device>([&] { array<int>(alone, std::vector{2, 1}); }, {"could not run the self-test"}));
    array<int> keys(alone, std::vector{2, 1});
    EXPECT_TRUE(throws<build_error>([&] { sort(keys); }));
}

} // namespace
} // namespace yoke::test
