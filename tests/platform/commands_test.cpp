#include "platform/exec.hpp"

#include <filesystem>
#include <fstream>

namespace yoke::test {
namespace {

/// The layer shows only PoCL's devices. With no weights the team is all three.
void expect_suite_passed(const std::string& suite, const std::string& weights) {
    SCOPED_TRACE(weights);
    expect_passed(exec({}, {YOKE_COMMANDS_CLIENT, "--gtest_filter=" + suite},
                       {std::string("YOKE_DRIVER_LAYER=") + YOKE_FAULT_LAYER,
                        weights.empty() ? "YOKE_WEIGHTS" : "YOKE_WEIGHTS=" + weights, "YOKE_DEVICES",
                        "YOKE_SELF_TEST=off", "YOKE_MEMORY_LIMIT=8"}));
}

TEST(platform_commands, add_no_call_to_a_small_launch_on_nvidias_driver) {
    expect_suite_passed("calls_on_nvidia.*", "1,0,0");
    expect_suite_passed("calls_on_nvidia.*", "");
}

TEST(platform_commands, add_only_an_event_to_a_small_launch_on_other_drivers) {
    expect_suite_passed("calls_elsewhere.*", "1,0,0");
    expect_suite_passed("calls_on_equal_devices.*", "");
}

TEST(platform_commands, have_the_devices_own_times) {
    expect_suite_passed("times*", "1,0,0");
    expect_suite_passed("times.*", "1,2,3");
}

TEST(platform_commands, go_on_while_another_thread_waits) {
    expect_suite_passed("other_queues.*", "1,0,0");
    expect_suite_passed("other_queues.lose*", "1,2,3");
}

TEST(platform_features, are_refused_as_the_specification_says_where_pocl_lacks_them) {
    expect_suite_passed("*features.*", "1,0,0");
}

/// Empty if there is none.
std::string intel_driver() {
    const char* const vendors = std::getenv("YOKE_TEST_INTEL_ICD");
    std::string library;
    if (vendors == nullptr) return library;
    for (const auto& each : std::filesystem::directory_iterator(vendors))
        if (each.path().filename().string().starts_with("intel"))
            std::getline(std::ifstream(each.path()), library);
    return library;
}

/// `drivers` are all that it sees.
child_result run_on_drivers(const std::string& drivers, const words& program, words settings) {
    const scratch_folder folder;
    folder.write("yoke.icd", YOKE_PLATFORM "\n");
    settings.insert(settings.end(), {"OCL_ICD_VENDORS=" + folder.path() + "/", "OCL_ICD_FILENAMES",
                                     "YOKE_DEVICES", "YOKE_DRIVERS=" + drivers, "YOKE_SELF_TEST=off"});
    return run_child(program, settings);
}

TEST(platform_features, include_spirv_and_sub_groups_on_a_lead_that_has_them) {
    if (intel_driver().empty()) GTEST_SKIP() << "YOKE_TEST_INTEL_ICD names no second platform";
    expect_passed(run_on_drivers(
        intel_driver(), {YOKE_COMMANDS_CLIENT, "--gtest_filter=spirv.*:sub_groups.*:features.*"}, {}));
}

TEST(platform_library, leaves_the_choice_of_libstdcxx_to_the_drivers) {
#ifdef YOKE_C_CLIENT
    const std::string needs = run_child({"ldd", YOKE_PLATFORM}).out;
    EXPECT_NE(needs.find("libc.so"), std::string::npos) << needs;
    EXPECT_EQ(needs.find("libstdc++"), std::string::npos) << needs;
    if (intel_driver().empty()) GTEST_SKIP() << "YOKE_TEST_INTEL_ICD names no second platform";
    const child_result client = run_on_drivers(intel_driver(), {YOKE_C_CLIENT}, {"LD_LIBRARY_PATH"});
    EXPECT_NE(client.out.find("Intel"), std::string::npos) << client.out << client.err;
    const words both{std::string("OCL_ICD_VENDORS=") + std::getenv("YOKE_TEST_INTEL_ICD") + "/",
                     "OCL_ICD_FILENAMES", "LD_LIBRARY_PATH", "YOKE_SELF_TEST=off"};
    const child_result chosen =
        exec({"--devices", "intel+!portable", "--weights", "1"}, {YOKE_C_CLIENT}, both);
    EXPECT_NE(chosen.out.find("Intel"), std::string::npos) << chosen.out << chosen.err;
#else
    GTEST_SKIP() << "this build uses the system's libstdc++";
#endif
}

} // namespace
} // namespace yoke::test
