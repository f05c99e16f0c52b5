// The GPU-shaped kernels on the sub-groups of CPU drivers that have them, at several sizes.
#include "algorithm/device/algorithm_form.hpp"
#include "algorithm/kernel_forms.hpp"
#include "support/child_process.hpp"
#include "team/worker_state.hpp"

#include <algorithm>
#include <numeric>

namespace {

using yoke::array;
using yoke::test::holds;

struct sub_group_case {
    const char* variable; ///< It names the driver's folder of .icd files.
    const char* device;
    std::size_t size;
};

class sub_groups : public testing::TestWithParam<sub_group_case> {};
INSTANTIATE_TEST_SUITE_P(driver, sub_groups,
                         testing::Values(sub_group_case{"YOKE_TEST_INTEL_ICD", "Intel", 4},
                                         sub_group_case{"YOKE_TEST_INTEL_ICD", "Intel", 16},
                                         sub_group_case{"YOKE_TEST_INTEL_ICD", "Intel", 64},
                                         sub_group_case{"YOKE_TEST_POCL7_ICD", "Portable", 8},
                                         sub_group_case{"YOKE_TEST_POCL7_ICD", "Portable", 32}),
                         [](const auto& each) {
                             return each.param.device + std::to_string(each.param.size);
                         });

TEST_P(sub_groups, scans_selections_and_sorts_match_the_host) {
    const char* const vendors = std::getenv(GetParam().variable);
    if (vendors == nullptr) GTEST_SKIP() << GetParam().variable << " names no driver with sub-groups";
    if (GetParam().size != 16 && GetParam().size != 8 && std::getenv("YOKE_TEST_LARGE") == nullptr)
        GTEST_SKIP() << "each size takes long to build: set YOKE_TEST_LARGE";
    const std::string tuning = std::string(yoke::test::small_tiles) + yoke::test::stalled_groups +
                               ",sub_group=" + std::to_string(GetParam().size);
    if (yoke::test::ran_in_child({std::string("OCL_ICD_VENDORS=") + vendors, "POCL_DEVICES=cpu",
                                  "YOKE_SELF_TEST=off", std::string("YOKE_DEVICES=") + GetParam().device,
                                  "YOKE_KERNELS=gpu", "YOKE_TUNING=" + tuning, "YOKE_LOG=devices"}))
        return;
    const yoke::detail::algorithm_form form = yoke::detail::form_for(yoke::team::all()[0].state()->facts());
    ASSERT_EQ(form.required_sub_group, GetParam().size);

    testing::internal::CaptureStderr();
    std::mt19937_64 random(2);
    for (const std::size_t size : {37, 5003}) {
        auto host = yoke::test::some_values<std::uint32_t>(size, yoke::test::spread::random, random);
        const array<std::uint32_t> x(host);
        std::vector<std::uint32_t> expected(size);
        std::partial_sum(host.begin(), host.end(), expected.begin());
        EXPECT_TRUE(holds(yoke::inclusive_scan(x), expected));

        expected.clear();
        std::ranges::copy_if(host, std::back_inserter(expected),
                             [](std::uint32_t value) { return value % 3 != 0; });
        EXPECT_TRUE(holds(yoke::copy_if(x, x % 3U), expected));

        array<std::uint8_t> keys = x;
        array<std::uint32_t> values = x;
        yoke::sort_by_key(keys, values);
        std::ranges::stable_sort(host, {}, [](std::uint32_t value) { return value % 256; });
        EXPECT_TRUE(holds(values, host));
    }
    const std::string log = testing::internal::GetCapturedStderr();
    EXPECT_EQ(log.find("without sub-groups"), std::string::npos) << log;
}

} // namespace
