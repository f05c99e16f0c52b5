#include "discover/selection.hpp"
#include "discover/self_test.hpp"
#include "discover/trust.hpp"
#include "fault_layer/faults.hpp"
#include "support/child_process.hpp"
#include "support/expect.hpp"
#include "support/scratch_folder.hpp"
#include "yoke/yoke.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace yoke::test {
namespace {

bool ran_with_self_test() {
    const scratch_folder cache;
    return ran_with_faults({"YOKE_SELF_TEST=on", "YOKE_CACHE_DIR=" + cache.path()});
}

/// Makes the first device a GPU named "Weak", whose loops stop as those of Mesa 22 do.
detail::found_device weak_gpu() {
    faults::pose_as_discrete_gpu(faults::device(0));
    faults::set_info(faults::device(0), CL_DEVICE_NAME, "Weak");
    faults::miscompile(faults::device(0), "rounds >> item", "min(rounds >> item, 65535u)");
    return detail::select_devices("gpu").at(0);
}

std::string self_test_of(const ocl::device& device) {
    return detail::run_self_test(ocl::context(device), device);
}

TEST(self_test, passes_on_every_device_that_the_tests_use) {
    for (const detail::found_device& found : detail::default_devices())
        EXPECT_EQ(self_test_of(found.device), "");
}

TEST(self_test, passes_with_work_groups_of_one_and_leaves_no_handle) {
    if (ran_with_faults()) return;
    faults::limit_work_group(nullptr, 1);
    EXPECT_EQ(self_test_of(ocl::device::retain(faults::device(0))), "");
    EXPECT_EQ(faults::live_handles(), 0U);
}

TEST(self_test, names_what_a_faulty_compiler_gets_wrong) {
    if (ran_with_faults()) return;
    const auto fault_with = [](const char* text, const char* replacement) {
        faults::heal();
        faults::miscompile(nullptr, text, replacement);
        return self_test_of(ocl::device::retain(faults::device(0)));
    };
    EXPECT_TRUE(
        mentions(fault_with("| get_global_id(d)", "| (get_global_id(d) - get_global_offset(d))"), {"ids"}));
    EXPECT_TRUE(
        mentions(fault_with("whole[words_before + 3 * item + 1] = item + 1", ""), {"rebased pointer"}));
}

TEST(self_test, a_failed_call_is_no_verdict) {
    if (ran_with_self_test()) return;
    const detail::found_device found = detail::select_devices("best").at(0);
    faults::fail_command({.call = "clEnqueueNDRangeKernel"});
    EXPECT_TRUE(throws<ocl::error>([&] { detail::trusted_context(found.device, found.facts); }));
    EXPECT_TRUE(detail::trusted_context(found.device, found.facts));
}

TEST(self_test, a_device_that_fails_is_listed_as_skipped_and_no_longer_selected) {
    if (ran_with_self_test()) return;
    weak_gpu();
    const device_listing listing = list_devices();
    EXPECT_EQ(listing.devices.size(), 2U);
    ASSERT_EQ(listing.skipped.size(), 1U);
    EXPECT_TRUE(mentions(listing.skipped[0].reason, {"device 0", "'Weak'", "loop"}));
    EXPECT_EQ(detail::default_devices().size(), 2U);
    EXPECT_EQ(detail::select_devices("best").at(0).index, 1U);
    EXPECT_TRUE(throws<no_device>([] { detail::select_devices("gpu"); }, {"left out", "loop"}));
}

TEST(self_test, a_device_that_fails_gets_no_context_until_a_selector_names_it) {
    if (ran_with_self_test()) return;
    const detail::found_device weak = weak_gpu();
    EXPECT_EQ(faults::calls("clCreateContext"), 0U);
    EXPECT_TRUE(
        throws<no_device>([&] { detail::trusted_context(weak.device, weak.facts); }, {"'Weak'", "loop"}));
    for (const char* selector : {"0", "weak", "gpu+weak"})
        EXPECT_EQ(detail::select_devices(selector).at(0).index, 0U);
    EXPECT_TRUE(detail::trusted_context(weak.device, weak.facts));
    EXPECT_EQ(detail::default_devices().size(), 2U);
}

TEST(self_test, a_team_made_before_the_verdict_gives_the_device_no_work) {
    if (ran_with_self_test()) return;
    weak_gpu();
    const team everyone = team::all();
    ASSERT_EQ(everyone.size(), 3U);
    EXPECT_EQ(array<int>(everyone.with_weights({1, 1, 1}), std::vector{1, 2, 3}).to_vector(),
              (std::vector{1, 2, 3}));
    task_pool pool(everyone);
    std::vector<std::future<std::string>> names(30);
    for (auto& name : names) name = pool.submit([](const worker& mine) { return mine.name(); });
    for (auto& name : names) EXPECT_NE(name.get(), "Weak");

    std::vector<int> ones(3);
    const kernel fill(source::from_string("kernel void fill(global int* a) { a[get_global_id(0)] = 1; }"),
                      "fill");
    const run_report report =
        run(everyone.with_weights({1, 1, 1}), fill, grid(3).local(1), out(ones).split());
    EXPECT_EQ(ones, (std::vector{1, 1, 1}));
    EXPECT_EQ(report.workers[0].items, 0U);
    EXPECT_TRUE(mentions(report.workers[0].note, {"self-test"}));
}

TEST(self_test, a_shared_context_leaves_out_a_device_that_fails) {
    if (ran_with_self_test()) return;
    weak_gpu();
    const team sharing = team::shared_context(ocl::device::retain(faults::device(1)), {});
    EXPECT_EQ(sharing.size(), 2U);
    ASSERT_EQ(sharing.left_out().size(), 1U);
    EXPECT_TRUE(mentions(sharing.left_out()[0].reason, {"'Weak'", "loop"}));
    EXPECT_EQ(team::shared_context().size(), 2U);
}

TEST(self_test, naming_a_device_skips_the_test_but_lets_it_into_no_other_team) {
    if (ran_with_self_test()) return;
    const detail::found_device weak = weak_gpu();
    detail::select_devices("weak");
    EXPECT_TRUE(detail::trusted_context(weak.device, weak.facts));
    EXPECT_EQ(faults::calls("clBuildProgram"), 0U);
    EXPECT_EQ(detail::default_devices().size(), 2U);
}

TEST(self_test, a_sound_alias_takes_over_from_a_driver_that_fails) {
    if (ran_with_self_test()) return;
    faults::add_platform("A", {faults::device(0)});
    faults::miscompile(faults::device(0), "rounds >> item", "min(rounds >> item, 65535u)");
    EXPECT_EQ(detail::select_devices("best").at(0).device.get(), faults::device(1));
}

TEST(self_test, catches_the_real_rusticl_and_clover_of_mesa_22) {
    const char* vendors = std::getenv("YOKE_TEST_MESA_ICD");
    if (vendors == nullptr)
        GTEST_SKIP() << "YOKE_TEST_MESA_ICD names no folder with the .icd files of Mesa 22";
    const scratch_folder cache;
    if (ran_in_child({std::string("OCL_ICD_VENDORS=") + vendors, "OCL_ICD_FILENAMES",
                      "RUSTICL_ENABLE=llvmpipe", "LP_CL=1", "YOKE_CACHE_DIR=" + cache.path()}))
        return;
    std::filesystem::current_path(vendors); // where .ci/weak-platforms has Clover look for its back ends
    const device_listing listing = list_devices();
    for (const std::string platform : {"rusticl", "Clover"}) {
        const auto entry = std::ranges::find(listing.skipped, platform, &skipped_platform::platform);
        ASSERT_NE(entry, listing.skipped.end()) << platform;
        EXPECT_TRUE(mentions(entry->reason, {"self-test", "loop"}));
        EXPECT_EQ(detail::select_devices(platform).at(0).facts.platform, platform);
    }
}

class saved_verdict : public testing::Test {
protected:
    static std::size_t builds_to_trust(std::size_t index, const char* driver_version = "1") {
        detail::found_device found = detail::default_devices().at(index);
        found.facts.driver_version = driver_version;
        const std::size_t before = faults::calls("clBuildProgram");
        detail::trusted_context(found.device, found.facts);
        return faults::calls("clBuildProgram") - before;
    }
};

TEST_F(saved_verdict, holds_until_the_driver_changes) {
    if (ran_with_self_test()) return;
    EXPECT_EQ(builds_to_trust(0), 1U);
    EXPECT_EQ(builds_to_trust(1), 0U);
    EXPECT_EQ(builds_to_trust(2, "2"), 1U);
}

TEST_F(saved_verdict, is_replaced_if_its_file_is_damaged) {
    if (const char* const builds = std::getenv("TEST_BUILDS")) {
        if (ran_with_faults()) return;
        EXPECT_EQ(builds_to_trust(0), std::stoul(builds));
        return;
    }
    const scratch_folder cache;
    const auto expect_in_a_new_process = [&](const char* builds) {
        ran_with_faults({"YOKE_SELF_TEST=on", "YOKE_CACHE_DIR=" + cache.path(), builds});
    };
    expect_in_a_new_process("TEST_BUILDS=1");
    for (const auto& file : std::filesystem::recursive_directory_iterator(cache.path()))
        if (file.is_regular_file()) std::fstream(file.path()) << "X";
    expect_in_a_new_process("TEST_BUILDS=1");
    expect_in_a_new_process("TEST_BUILDS=0");
}

} // namespace
} // namespace yoke::test
