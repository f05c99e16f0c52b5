/// How a process that uses yoke begins and ends, and what it prints.
#include "support/child_process.hpp"
#include "support/expect.hpp"
#include "support/scratch_folder.hpp"

#include <set>
#include <sstream>

namespace yoke::test {
namespace {

struct process : testing::Test {
    /// With no kernel cached, compilers are at work for longer, and make more static objects of their own.
    std::vector<std::string> cold_caches() const {
        return {"YOKE_CACHE_DIR=" + folder.path("yoke"), "POCL_CACHE_DIR=" + folder.path("pocl")};
    }

    static testing::AssertionResult ends_well(const std::vector<std::string>& command,
                                              std::vector<std::string> settings = {}) {
        settings.emplace_back("YOKE_LOG");
        const child_result child = run_child(command, settings);
        if (child.status == 0 && child.out.empty() && child.err.empty()) return testing::AssertionSuccess();
        return testing::AssertionFailure() << "status " << child.status << ": " << child.out << child.err;
    }

    void expect_good_ends_cold_and_warm(const std::string& scene) const {
        for (int run = 0; run < 3; ++run)
            EXPECT_TRUE(ends_well({YOKE_GUEST_PROGRAM, scene}, cold_caches())) << "run " << run;
    }

    /// What the jobs log, from an empty cache of yoke's own.
    std::string log_for(const std::string& topics) const {
        const child_result child = run_child({YOKE_GUEST_PROGRAM, "jobs"},
                                             {"YOKE_LOG=" + topics, "YOKE_CACHE_DIR=" + folder.path(topics)});
        EXPECT_EQ(child.status, 0) << child.err;
        EXPECT_EQ(child.out, "");
        return child.err;
    }

    static std::set<std::string> topics_in(const std::string& log) {
        std::set<std::string> topics;
        std::istringstream lines(log);
        for (std::string line; std::getline(lines, line);)
            if (line.starts_with("yoke ")) topics.insert(line.substr(5, line.find(':') - 5));
        return topics;
    }

    scratch_folder folder;
};

TEST_F(process, arrays_may_be_globals_and_be_used_before_main) {
    EXPECT_TRUE(ends_well({YOKE_GUEST_PROGRAM, "globals"}, {"GUEST_RUNS_BEFORE_MAIN=1"}));
}

TEST_F(process, exit_may_be_called_with_work_queued) {
    expect_good_ends_cold_and_warm("exit");
}

TEST_F(process, exit_may_be_called_on_any_thread) {
    expect_good_ends_cold_and_warm("exit_on_a_thread");
    EXPECT_TRUE(ends_well({YOKE_GUEST_PROGRAM, "exit_on_a_bystander"}));
}

TEST_F(process, exit_may_be_called_in_a_report_of_progress) {
    for (int run = 0; run < 3; ++run) EXPECT_TRUE(ends_well({YOKE_GUEST_PROGRAM, "exit_in_progress"}));
}

TEST_F(process, it_may_end_while_workers_start_or_build) {
    EXPECT_TRUE(ends_well({YOKE_GUEST_PROGRAM, "exit_while_starting"}));
    EXPECT_TRUE(ends_well({YOKE_GUEST_PROGRAM, "exit_while_building"}, {"YOKE_CACHE=off"}));
}

TEST_F(process, work_in_a_static_destructor_is_done_or_refused_but_never_crashes) {
    EXPECT_TRUE(ends_well({YOKE_GUEST_PROGRAM, "work_in_destructors"}, cold_caches()));
}

TEST_F(process, a_plugin_may_be_unloaded_with_work_queued_and_be_loaded_again) {
    if (!YOKE_IS_SHARED) GTEST_SKIP() << "a plug-in that holds the static library is never unloaded";
    EXPECT_TRUE(ends_well({YOKE_PLUGIN_HOST, YOKE_GUEST_PLUGIN}));
}

TEST_F(process, after_a_fork_before_first_use_both_sides_work) {
    EXPECT_TRUE(ends_well({YOKE_GUEST_PROGRAM, "fork_before_first_use"}));
}

TEST_F(process, after_a_later_fork_the_child_is_refused_and_the_parent_goes_on) {
    EXPECT_TRUE(ends_well({YOKE_GUEST_PROGRAM, "fork_after_first_use"}));
}

TEST_F(process, a_forked_child_waits_for_no_task_or_thread_of_its_parent) {
    EXPECT_TRUE(ends_well({YOKE_GUEST_PROGRAM, "fork_with_tasks"}));
}

TEST_F(process, the_log_has_the_topics_asked_for) {
    using topics = std::set<std::string>;
    const std::string all = log_for("all");
    EXPECT_EQ(topics_in(all), (topics{"devices", "build", "cache", "memory", "schedule"})) << all;
    EXPECT_TRUE(
        mentions(all, {"found 0: ", "compiled <string>", "is missing", "allocating", "mix_in: worker"}));

    const std::string some = log_for("Memory,kernels");
    EXPECT_EQ(topics_in(some), (topics{"memory", "kernels"})) << some;
    EXPECT_TRUE(mentions(some, {"void mix_in(", "yoke_offset_from", "void assign("}));
}

} // namespace
} // namespace yoke::test
