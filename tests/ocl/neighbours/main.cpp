#include "../rig.hpp"
#include "neighbour.hpp"

namespace yoke::test {
namespace {

/// Hands one queue and buffer to each of `names`, which each add 1.
void expect_shared_objects(const std::vector<std::string>& names) {
    const device_rig rig;
    const ocl::buffer counter = rig.buffer_of({0});
    for (const std::string& name : names) neighbours().at(name)(rig.queue, counter).wait();
    EXPECT_EQ(rig.contents(counter), std::vector{static_cast<int>(names.size())});
}

TEST(neighbours, files_with_different_target_versions_share_objects) {
    expect_shared_objects({"alone", "at_120", "at_200", "at_300"});
}

TEST(neighbours, the_khronos_bindings_may_come_before_or_after) {
    if (!neighbours().contains("before_khronos")) GTEST_SKIP() << "CL/opencl.hpp is not installed";
    expect_shared_objects({"before_khronos", "after_khronos"});
}

TEST(neighbours, boost_compute_may_come_before_or_after) {
    if (!neighbours().contains("before_boost")) GTEST_SKIP() << "Boost.Compute is not installed";
    expect_shared_objects({"before_boost", "after_boost"});
}

} // namespace
} // namespace yoke::test
