#include "cli/command_fixture.hpp"

namespace yoke::test {
namespace {

TEST_F(command, tune_refuses_what_it_cannot_do) {
    EXPECT_TRUE(fails("yoke tune --only scan,sorting", 2, {"'sorting'", "sort, ", "cpu_runs"}));
    EXPECT_TRUE(fails("yoke tune --only scan", 2, {"scan", "CPUs have only"}));
    EXPECT_TRUE(fails("yoke tune --seconds 0", 2, {"0 s", "more than 0"}));
    EXPECT_TRUE(fails("yoke tune --seconds soon", 2, {"--seconds soon"}));
    EXPECT_TRUE(fails("yoke tune --elements 5", 2, {"5 elements", "1000"}));
    EXPECT_TRUE(fails("yoke tune --show --forget", 2, {"not both"}));
    EXPECT_TRUE(fails("yoke tune --forget --only scan", 2, {"--only"}));
    EXPECT_TRUE(fails("YOKE_TUNING=runs_per_unit=2 yoke tune", 2, {"YOKE_TUNING", "unset"}));
}

/// Whether anything wins depends on the machine, so this asks only that all reports agree.
TEST_F(command, what_tune_reports_is_shown_until_it_is_forgotten) {
    const auto yoke = [&](const std::string& flags) {
        const child_result result =
            shell("yoke " + flags + " --devices 0 --json", {"YOKE_CACHE_DIR=cache", "YOKE_SELF_TEST=off"});
        EXPECT_EQ(result.status, 0) << flags << ": " << result.err;
        return result.out;
    };
    if (json_at(yoke("devices"), "/devices/0/type") != R"("cpu")")
        GTEST_SKIP() << "a GPU takes minutes to tune";
    const std::string report = yoke("tune --elements 20000 --seconds 600");
    EXPECT_EQ(json_at(report, "/devices/0/groups/0/name"), R"("cpu_runs")");
    EXPECT_GE(std::stoi(json_at(report, "/devices/0/groups/0/tried")), 4);
    EXPECT_EQ(json_at(report, "/devices/0/groups/0/dropped"), "[]");
    const std::string winners = json_at(report, "/devices/0/groups/0/numbers");
    EXPECT_EQ(json_at(yoke("tune --show"), "/devices/0/tuning"), winners);
    EXPECT_EQ(json_at(yoke("devices"), "/devices/0/tuning"), winners);
    yoke("tune --forget");
    EXPECT_EQ(json_at(yoke("devices"), "/devices/0/tuning"), "null");
}

} // namespace
} // namespace yoke::test
