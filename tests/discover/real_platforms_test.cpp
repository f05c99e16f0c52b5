#include "discover/selection.hpp"
#include "fault_layer/faults.hpp"
#include "os/machine.hpp"
#include "support/child_process.hpp"
#include "support/expect.hpp"
#include "support/scratch_folder.hpp"
#include "yoke/discover/device_filter.hpp"
#include "yoke/discover/device_listing.hpp"
#include "yoke/ocl/platform.hpp"

#include <algorithm>
#include <future>

namespace yoke::test {
namespace {

using detail::default_devices;
using detail::select_devices;
using index_list = std::vector<std::size_t>;

index_list indices_of(const std::vector<detail::found_device>& devices) {
    index_list indices;
    indices.reserve(devices.size());
    for (const detail::found_device& device : devices) indices.push_back(device.index);
    return indices;
}

/// Shows the three devices as one GPU under the platforms A, B and C.
cl_platform_id one_gpu_under_three_platforms() {
    faults::pose_as_discrete_gpu(nullptr);
    faults::set_uuid(nullptr, 0xab);
    faults::add_platform("C", {faults::device(0)});
    faults::add_platform("B", {faults::device(1)});
    return faults::add_platform("A", {faults::device(2)});
}

TEST(discovery, reads_the_facts_that_the_driver_gives) {
    if (ran_with_faults()) return;
    cl_device_id raw = faults::device(1);
    faults::set_info(raw, CL_DEVICE_NAME, "  Padded ");
    faults::set_info(raw, CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint{4096});
    faults::pose_as_discrete_gpu(raw);
    faults::set_uuid(raw, 0x1f);
    faults::set_pci_address(raw, 1, 0x3b);
    faults::limit_work_group(raw, 12);
    faults::hide_fp64(raw);
    const detail::device_facts facts = select_devices("best").at(0).facts;
    EXPECT_EQ(facts.name, "Padded");
    EXPECT_EQ(facts.kind, device_kind::discrete_gpu);
    EXPECT_EQ(facts.uuid, "1f1f1f1f-1f1f-1f1f-1f1f-1f1f1f1f1f1f");
    EXPECT_EQ(facts.pci, "0001:3b:00.0");
    EXPECT_EQ(facts.alignment, 512U);
    EXPECT_EQ(facts.max_work_items[2], 12U);
    EXPECT_FALSE(facts.is_host_cpu);
    EXPECT_EQ(indices_of(select_devices("fp64")), (index_list{1, 2}));
}

TEST(discovery, zeros_are_no_identity) {
    if (ran_with_faults()) return;
    one_gpu_under_three_platforms();
    faults::set_uuid(nullptr, 0);
    faults::set_pci_address(nullptr, 0, 0);
    EXPECT_EQ(default_devices().size(), 3U);
}

TEST(discovery, a_card_under_rocm_has_its_address_and_the_name_of_its_board) {
    if (ran_with_faults()) return;
    faults::pose_as_rocm_card(faults::device(0), "AMD Radeon PRO W7800", 0x03);
    faults::pose_as_rocm_card(faults::device(1), "AMD Radeon PRO W7800", 0xc3);
    faults::pose_as_discrete_gpu(faults::device(2));
    faults::set_pci_address(faults::device(2), 0, 0xc3);
    faults::hide_fp64(faults::device(2));
    faults::add_platform("rusticl", {faults::device(2)});
    const device_listing listing = list_devices();
    ASSERT_EQ(listing.devices.size(), 2U);
    EXPECT_EQ(listing.devices[0].name, "AMD Radeon PRO W7800 (gfx1100)");
    EXPECT_EQ(listing.devices[0].pci, "0000:03:00.0");
    EXPECT_EQ(listing.devices[1].aliases.size(), 1U);
    EXPECT_EQ(indices_of(select_devices("pci:c3:00.0")), index_list{1});
    EXPECT_EQ(indices_of(select_devices("radeon")), (index_list{0, 1}));
    EXPECT_EQ(indices_of(select_devices("gfx1100")), (index_list{0, 1}));
    EXPECT_EQ(ocl::devices(ocl::filters::name("radeon")).size(), 2U);
}

TEST(discovery, the_system_tells_in_which_domains_a_vendor_has_a_card_at_an_address) {
    const scratch_folder devices;
    devices.write("0000:3b:00.0/vendor", "0x10de\n");
    devices.write("0002:3b:00.0/vendor", "0x1002\n");
    devices.write("0002:3b:00.1/vendor", "0x1002\n");
    EXPECT_EQ(detail::pci_devices_at("3b:00.0", "0x1002", devices.path()),
              std::vector<std::string>{"0002:3b:00.0"});
    EXPECT_TRUE(detail::pci_devices_at("3b:00.0", "0x1002", devices.path("none")).empty());
}

TEST(discovery, a_device_that_claims_every_type_is_neither_gpu_nor_cpu) {
    if (ran_with_faults()) return;
    faults::set_info(faults::device(0), CL_DEVICE_TYPE, cl_device_type{0xf});
    EXPECT_EQ(indices_of(select_devices("gpu,cpu")), (index_list{0, 1}));
    EXPECT_EQ(select_devices("2").at(0).device.get(), faults::device(0));
}

TEST(discovery, one_gpu_under_three_platforms_is_listed_once_with_two_aliases) {
    if (ran_with_faults()) return;
    one_gpu_under_three_platforms();
    const device_listing listing = list_devices();
    ASSERT_EQ(listing.devices.size(), 1U);
    EXPECT_EQ(listing.devices[0].platform, "A");
    ASSERT_EQ(listing.devices[0].aliases.size(), 2U);
    EXPECT_EQ(listing.devices[0].aliases[1].platform, "C");
    EXPECT_EQ(indices_of(default_devices()), index_list{0});
    EXPECT_EQ(indices_of(select_devices("2,1")), index_list{1});
    EXPECT_EQ(indices_of(select_devices("gpu+aliases")), (index_list{0, 1, 2}));
    EXPECT_EQ(list_devices("aliases").devices.size(), 3U);
}

TEST(discovery, an_alias_takes_over_from_a_driver_whose_context_fails) {
    if (ran_with_faults()) return;
    cl_platform_id preferred = one_gpu_under_three_platforms();
    faults::fail_call({.call = "clCreateContext", .platform = preferred, .times = faults::always});
    EXPECT_EQ(select_devices("best").at(0).facts.platform, "B");
    EXPECT_EQ(list_devices().devices.at(0).platform, "B");
}

TEST(discovery, an_empty_platform_and_one_whose_context_fails_are_skipped_with_reasons) {
    if (ran_with_faults()) return;
    faults::pose_as_discrete_gpu(faults::device(0));
    faults::add_platform("Empty");
    cl_platform_id broken = faults::add_platform("Broken", {faults::device(0)});
    faults::fail_call({.call = "clCreateContext", .platform = broken, .times = faults::always});
    const device_listing listing = list_devices();
    ASSERT_EQ(listing.devices.size(), 2U);
    EXPECT_EQ(listing.devices[0].index, 1U);
    ASSERT_EQ(listing.skipped.size(), 2U);
    EXPECT_EQ(listing.skipped[0].platform, "Empty");
    EXPECT_TRUE(mentions(listing.skipped[0].reason, {"no devices"}));
    EXPECT_EQ(listing.skipped[1].platform, "Broken");
    EXPECT_TRUE(mentions(listing.skipped[1].reason, {"clCreateContext", "CL_OUT_OF_RESOURCES"}));
}

TEST(discovery, a_device_that_cannot_answer_or_compile_costs_only_itself) {
    if (ran_with_faults()) return;
    faults::fail_call({.call = "clGetDeviceInfo", .device = faults::device(0), .times = faults::always});
    faults::set_info(faults::device(1), CL_DEVICE_COMPILER_AVAILABLE, cl_bool{CL_FALSE});
    ASSERT_EQ(default_devices().size(), 1U);
    EXPECT_TRUE(throws<no_device>([] { select_devices("gpu"); }, {"clGetDeviceInfo", "has no compiler"}));
}

TEST(discovery, is_tried_again_after_it_found_nothing) {
    if (ran_with_faults()) return;
    faults::fail_call({.call = "clGetDeviceIDs", .times = faults::always});
    EXPECT_TRUE(throws<no_device>(default_devices, {"clGetDeviceIDs"}));
    faults::heal();
    EXPECT_EQ(default_devices().size(), 3U);
}

TEST(discovery, with_no_platform_lists_nothing_and_says_what_to_install) {
    const scratch_folder no_drivers;
    if (ran_in_child({"OCL_ICD_VENDORS=" + no_drivers.path(), "OCL_ICD_FILENAMES"})) return;
    EXPECT_TRUE(list_devices().devices.empty());
    EXPECT_TRUE(throws<no_device>(default_devices, {"no OpenCL device", "pocl-opencl-icd"}));
}

TEST(discovery, from_many_threads_at_once_finds_every_device_and_makes_no_context) {
    if (ran_with_faults()) return;
    std::vector<std::future<std::size_t>> counts(8);
    for (auto& count : counts)
        count = std::async(std::launch::async, [] { return default_devices().size(); });
    for (auto& count : counts) EXPECT_EQ(count.get(), 3U);
    EXPECT_EQ(faults::calls("clCreateContext"), 0U);
}

TEST(selection, yoke_devices_narrows_the_default_but_neither_a_selector_nor_the_indices) {
    if (ran_with_faults({"YOKE_DEVICES=2,1"})) return;
    EXPECT_EQ(indices_of(default_devices()), (index_list{1, 2}));
    EXPECT_EQ(indices_of(select_devices("0")), index_list{0});
    EXPECT_EQ(list_devices().devices.size(), 3U);
}

TEST(selection, no_match_names_the_selector_and_lists_the_candidates) {
    if (ran_with_faults({"YOKE_DEVICES=Radeon"})) return;
    faults::set_info(faults::device(2), CL_DEVICE_NAME, "Third");
    EXPECT_TRUE(throws<no_device>(default_devices, {"YOKE_DEVICES 'Radeon'", "2: Third (cpu"}));
}

TEST(selection, a_list_loses_repeats_and_aliases_but_keeps_its_order_and_its_twins) {
    if (ran_with_faults()) return;
    faults::add_platform("Second", {faults::device(2)});
    const auto at = [](std::size_t position) { return ocl::device::retain(faults::device(position)); };
    EXPECT_EQ(detail::without_aliases({at(1), at(2), at(1), at(0)}), (std::vector{at(1), at(0)}));
}

TEST(selection, a_sub_device_is_not_the_host_cpu) {
    if (ran_with_faults()) return;
    const detail::found_device whole = default_devices().at(0);
    if (whole.facts.compute_units < 2) GTEST_SKIP() << "one core cannot be divided";
    EXPECT_TRUE(whole.facts.is_host_cpu);
    EXPECT_FALSE(detail::facts_of(whole.device.partition_by_counts({1}).at(0)).is_host_cpu);
}

TEST(selection, two_real_drivers_show_the_host_cpu_once) {
    const char* vendors = std::getenv("YOKE_TEST_INTEL_ICD");
    if (vendors == nullptr) GTEST_SKIP() << "YOKE_TEST_INTEL_ICD names no second platform";
    if (ran_in_child({std::string("OCL_ICD_VENDORS=") + vendors, "POCL_DEVICES=pthread", "YOKE_DEVICES"}))
        return;
    ASSERT_EQ(ocl::platforms().size(), 2U);
    const device_listing listing = list_devices();
    ASSERT_EQ(listing.devices.size(), 1U);
    EXPECT_EQ(listing.devices[0].aliases.size(), 1U);
    EXPECT_EQ(default_devices().size(), 1U);
    EXPECT_EQ(select_devices("pocl").at(0).facts.platform, "Portable Computing Language");
    EXPECT_EQ(select_devices("aliases").size(), 2U);
}

} // namespace
} // namespace yoke::test
