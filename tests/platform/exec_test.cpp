#include "platform/exec.hpp"

#include <csignal>
#include <filesystem>

namespace yoke::test {
namespace {

constexpr const char* plain_tests =
    "--gtest_filter=-small_devices.*:reported_sizes*:fault_sweep*:long_loop.*";

TEST(exec, runs_a_client_on_one_worker) {
    const child_result client = exec({"--devices", "best"}, {YOKE_CLIENT, plain_tests});
    expect_passed(client);
    EXPECT_NE(client.out.find("the kernel says 42"), std::string::npos);
}

TEST(exec, shares_what_is_proved_and_reports_the_rest) {
    if (team::all().size() < 2) GTEST_SKIP() << "there is only one device";
    const scratch_folder folder;
    expect_passed(exec(
        {"--weights", rising_weights(), "--report", folder.path("report"), "--trace", folder.path("trace")},
        {YOKE_CLIENT, plain_tests}));
    const std::string report = folder.read("report");
    expect_shared(kernel_in(report, "smooth"), 6 * 64 * 96);
    expect_shared(kernel_in(report, "group_sums"), 8192);
    expect_shared(kernel_in(report, "planes"), 8192);
    expect_shared(kernel_in(report, "kept"), 8192);
    expect_shared(kernel_in(report, "twice"), 64 * 64);
    expect_whole(kernel_in(report, "scatter"), "<source>:4");
    expect_whole(kernel_in(report, "say"), "printf");
    expect_whole(kernel_in(report, "linked"), "linked");
    if (report.find("\"get\"") != std::string::npos)
        expect_whole(kernel_in(report, "get"), "variable 'kept'");
    EXPECT_NE(nlohmann::json::parse(folder.read("trace")).dump().find("smooth"), std::string::npos);
}

TEST(exec, runs_a_client_on_a_team_with_no_weights) {
    expect_passed(exec({}, {YOKE_CLIENT, "--gtest_filter=buffers.*:queues.*"}));
}

TEST(exec, holds_bounded_memory_in_a_long_loop) {
    expect_passed(exec({"--devices", "best"}, {YOKE_CLIENT, "--gtest_filter=long_loop.*"}));
}

/// The layer shows only PoCL's devices.
void expect_passed_with_faults(const std::string& suite, const std::string& large_buffers = "") {
    for (const std::string weights : {"1,0,0", "1,2,3"}) {
        SCOPED_TRACE(weights);
        expect_passed(exec({}, {YOKE_CLIENT, "--gtest_filter=" + suite + ".*"},
                           {std::string("YOKE_DRIVER_LAYER=") + YOKE_FAULT_LAYER, "YOKE_WEIGHTS=" + weights,
                            "YOKE_DEVICES", "YOKE_SELF_TEST=off", "YOKE_MEMORY_LIMIT=8",
                            "YOKE_LARGE_BUFFERS=" + large_buffers}));
    }
}

TEST(exec, runs_a_client_whose_buffers_are_three_times_a_workers_memory) {
    expect_passed_with_faults("small_devices");
}

TEST(exec, reports_sizes_that_serve_any_kernel_and_takes_larger_buffers) {
    expect_passed_with_faults("reported_sizes");
    expect_passed_with_faults("reported_sizes_on_nvidia");
    expect_passed_with_faults("reported_sizes_with_large_buffers", "on");
    expect_passed_with_faults("reported_sizes_with_no_large_buffers", "off");
}

TEST(exec, gives_a_client_a_code_or_the_right_result_when_a_driver_fails) {
    expect_passed_with_faults("fault_sweep");
    expect_passed_with_faults("fault_sweep_on_nvidia");
}

TEST(exec, adds_up_the_reports_of_all_processes) {
    const scratch_folder folder;
    const std::string once = YOKE_CLIENT " --gtest_filter=launches.print";
    expect_passed(exec({"--report", folder.path("report")}, {"sh", "-c", once + " && " + once}));
    const nlohmann::json say = kernel_in(folder.read("report"), "say");
    EXPECT_EQ(say.at("launches"), 2);
    EXPECT_EQ(say.at("workers").at(0).at("items"), 128);
    EXPECT_EQ(say.at("workers").at(0).at("device"), team::all()[0].name());
}

TEST(exec, ends_as_its_program_does_and_leaves_its_words_alone) {
    const scratch_folder folder;
    for (const words& flags : {words{}, words{"--report", folder.path("report")}}) {
        EXPECT_EQ(exec(flags, {"sh", "-c", "exit 7"}).status, 7);
        EXPECT_EQ(exec(flags, {"sh", "-c", "kill -TERM $$"}).status, 128 + SIGTERM);
        EXPECT_EQ(exec(flags, {"printf", "%s|", "[a,b]", "run", "", "--", "--help"}).out,
                  "[a,b]|run||--|--help|");
        EXPECT_EQ(exec(flags, {folder.path("missing")}).status, 127);
    }
    EXPECT_EQ(nlohmann::json::parse(folder.read("report")), nlohmann::json::parse(R"({"kernels": []})"));
}

TEST(exec, refuses_a_wrong_call_before_its_program_starts) {
    const scratch_folder folder;
    for (const words& flags :
         {words{"--weights", rising_weights() + ",1"}, words{"--weights", "x"},
          words{"--devices", "no-such-device"}, words{"--report", folder.path("no/folder")},
          words{"--report", folder.path("a"), "--trace", folder.path("a")}}) {
        const child_result refused = exec(flags, {"echo", "started"});
        EXPECT_EQ(refused.status, 2) << flags[1];
        EXPECT_EQ(refused.out, "");
        EXPECT_NE(refused.err.find(flags[1]), std::string::npos) << refused.err;
    }
    EXPECT_EQ(exec({}, {}).status, 2);
}

TEST(registered_platform, finds_the_drivers_by_itself_and_is_no_hardware_to_yoke) {
    const scratch_folder folder;
    folder.write("yoke.icd", YOKE_PLATFORM "\n");
    const words alone{"OCL_ICD_VENDORS=" + folder.path() + "/", "OCL_ICD_FILENAMES"};
    const child_result listed = run_child({YOKE_COMMAND, "devices"}, alone);
    EXPECT_EQ(listed.out.find("yoke "), std::string::npos) << listed.out;
    EXPECT_NE(run_child({YOKE_COMMAND, "doctor"}, alone).out.find("every program sees it"),
              std::string::npos);
    if (!std::filesystem::exists("/etc/OpenCL/vendors/pocl.icd"))
        GTEST_SKIP() << "PoCL is not in the usual folder";
    expect_passed(run_child({YOKE_CLIENT, "--gtest_filter=platform.*:launches.print"}, alone));
}

} // namespace
} // namespace yoke::test
