/// Finding real drivers for a test, by name and never by position.
#pragma once

#include "support/child_process.hpp"

#include <gtest/gtest.h>
#include <yoke/ocl.hpp>

#include <cstdlib>

namespace yoke::test {

inline ocl::device_filter on_pocl() {
    return ocl::filters::platform_name("Portable Computing Language");
}

/// PoCL's devices, of which test programs see three.
inline std::vector<ocl::device> pocl_devices() {
    return ocl::devices(on_pocl());
}

/// The devices of one platform other than PoCL that are fit for real work; none if there is no such platform.
inline std::vector<ocl::device> second_platform_devices() {
    using namespace ocl::filters;
    const ocl::device_filter is_mesa = platform_name("Clover") || platform_name("rusticl");
    return ocl::devices(!on_pocl() && !is_mesa && !platform_name("Oclgrind") && same_platform());
}

/// As `ran_in_child`, with the second platform of YOKE_TEST_INTEL_ICD. Without that variable it returns false
/// if such a platform is installed, and otherwise skips the test.
inline bool ran_with_second_platform(std::vector<std::string> settings = {}) {
    const char* vendors = std::getenv("YOKE_TEST_INTEL_ICD");
    if (vendors) settings.push_back(std::string("OCL_ICD_VENDORS=") + vendors);
    if (!settings.empty() && ran_in_child(std::move(settings))) return true;
    if (!second_platform_devices().empty()) return false;
    [&] {
        ASSERT_FALSE(vendors) << "the platform in " << vendors << " did not load";
        GTEST_SKIP() << "PoCL is the only platform, and YOKE_TEST_INTEL_ICD names no second one";
    }();
    return true;
}

enum class driver { pocl, second };

inline std::ostream& operator<<(std::ostream& stream, driver which) {
    return stream << (which == driver::pocl ? "pocl" : "second_platform");
}

/// The devices for a test on `which` driver. None if the test is over: it ran in a child, or was skipped.
inline std::vector<ocl::device> devices_for_test(driver which) {
    if (which == driver::second)
        return ran_with_second_platform() ? std::vector<ocl::device>() : second_platform_devices();
    EXPECT_FALSE(pocl_devices().empty()) << "the tests need PoCL";
    return pocl_devices();
}

} // namespace yoke::test
