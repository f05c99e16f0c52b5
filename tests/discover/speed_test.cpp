#include "fault_layer/faults.hpp"
#include "support/scratch_folder.hpp"
#include "yoke/yoke.hpp"

#include <gtest/gtest.h>

namespace yoke::test {
namespace {

using namespace std::chrono_literals;

/// Small allocations keep the measurement short.
void pose_as_card(std::size_t position, const char* vendor, const char* name, cl_uint units, cl_uint clock) {
    cl_device_id device = faults::device(position);
    faults::pose_as_discrete_gpu(device);
    faults::set_info(device, CL_DEVICE_VENDOR, vendor);
    faults::set_info(device, CL_DEVICE_NAME, name);
    faults::set_info(device, CL_DEVICE_MAX_COMPUTE_UNITS, units);
    faults::set_info(device, CL_DEVICE_MAX_CLOCK_FREQUENCY, clock);
    faults::limit_allocation(device, 1 << 16);
}

/// By units times clock the small card wins, with 313,600 against 231,660.
void pose_as_arc_beside_h100() {
    pose_as_card(0, "Intel(R) Corporation", "Arc A380", 128, 2450);
    pose_as_card(1, "NVIDIA Corporation", "H100", 132, 1755);
    faults::slow_down(faults::device(0), {}, 100ms);
}

TEST(speed, the_faster_of_two_unlike_cards_is_best_and_a_later_process_does_not_measure) {
    if (std::getenv("TEST_IS_MEASURED") == nullptr) {
        const scratch_folder cache;
        ran_with_faults({"YOKE_CACHE_DIR=" + cache.path(), "TEST_IS_MEASURED=no"});
        if (!IsSkipped()) ran_with_faults({"YOKE_CACHE_DIR=" + cache.path(), "TEST_IS_MEASURED=yes"});
        return;
    }
    if (ran_with_faults()) return;
    pose_as_arc_beside_h100();
    const team best = team::matching("best");
    EXPECT_EQ(best[0].name(), "H100");
    const team cards = team::matching("gpu");
    EXPECT_EQ(array<int>(team({cards[1], cards[0]}), std::vector{1, 2, 3}).shares(),
              (std::vector<std::size_t>{0, 3}));
    EXPECT_EQ(faults::calls("clBuildProgram"),
              std::getenv("TEST_IS_MEASURED") == std::string("yes") ? 0U : 2U);
}

TEST(speed, adopted_cards_are_measured_when_they_first_get_an_array) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return;
    pose_as_arc_beside_h100();
    const auto context_on = [](std::size_t at) {
        return ocl::context(ocl::device::retain(faults::device(at)));
    };
    const team cards = team::of(std::vector{context_on(0), context_on(1)});
    EXPECT_EQ(array<int>(cards, std::vector{1, 2, 3}).shares(), (std::vector<std::size_t>{0, 3}));
}

TEST(speed, cards_of_one_model_beside_a_cpu_are_not_measured) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return;
    for (const std::size_t position : {1, 2}) pose_as_card(position, "NVIDIA Corporation", "H100", 132, 1755);
    EXPECT_EQ(array<int>(team::all(), std::vector{1, 2, 3}).shares(), (std::vector<std::size_t>{3, 0, 0}));
    EXPECT_EQ(faults::calls("clBuildProgram"), 0U);
}

TEST(speed, a_card_that_cannot_be_measured_comes_last_of_its_kind) {
    if (ran_with_faults({"YOKE_CACHE=off"})) return;
    pose_as_arc_beside_h100();
    faults::fail_call({.call = "clBuildProgram", .device = faults::device(1)});
    EXPECT_EQ(team::matching("0")[0].name(), "Arc A380");
    EXPECT_EQ(team::matching("1")[0].name(), "H100");
}

} // namespace
} // namespace yoke::test
