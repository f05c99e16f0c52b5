#include "support/child_process.hpp"

#include "support/scratch_folder.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <fcntl.h>
#include <filesystem>
#include <iostream>
#include <map>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>

namespace yoke::test {
namespace {

/// The environment as the process began. An OpenCL loader may cut its list variables apart in place.
const std::vector<std::string> first_environment = [] {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
    return entries;
}();

std::vector<std::string> environment_with(const std::vector<std::string>& settings) {
    std::map<std::string, std::string> by_name;
    const auto apply = [&](const std::string& entry) { by_name[entry.substr(0, entry.find('='))] = entry; };
    for (char** entry = environ; *entry != nullptr; ++entry) apply(*entry);
    for (const std::string& entry : first_environment)
        if (entry.starts_with("OCL_ICD_") || entry.starts_with("OPENCL_LAYERS=")) apply(entry);
    // A child that repeats one test would else run a shard that lacks it.
    for (const char* const name : {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX"}) by_name.erase(name);
    for (const std::string& entry : settings) apply(entry);
    std::vector<std::string> entries;
    for (const auto& [name, entry] : by_name)
        if (entry != name) entries.push_back(entry);
    return entries;
}

std::vector<char*> as_c_list(const std::vector<std::string>& words) {
    std::vector<char*> list;
    list.reserve(words.size() + 1);
    for (const std::string& word : words) list.push_back(const_cast<char*>(word.c_str()));
    list.push_back(nullptr);
    return list;
}

void pass_on(const child_result& child) {
    ASSERT_EQ(child.status, 0) << child.out << child.err;
    if (const std::size_t line = child.out.find("\nskipped "); line != std::string::npos) {
        const std::size_t reason = child.out.find(": ", line) + 2;
        GTEST_SKIP() << child.out.substr(reason, child.out.find('\n', reason) - reason);
    }
    std::istringstream lines(child.out);
    for (std::string line; std::getline(lines, line);)
        if (line.starts_with("measured: ")) std::cout << line << '\n';
    ASSERT_NE(child.out.find("[  PASSED  ] 1 test"), std::string::npos) << child.out << child.err;
}

} // namespace

child_result run_child(const std::vector<std::string>& command, const std::vector<std::string>& settings) {
    const scratch_folder folder;
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_addopen(&streams, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&streams, 1, folder.path("out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&streams, 2, folder.path("err").c_str(), O_WRONLY | O_CREAT, 0600);
    pid_t child = 0;
    const int problem = posix_spawnp(&child, command.front().c_str(), &streams, nullptr,
                                     as_c_list(command).data(), as_c_list(environment_with(settings)).data());
    posix_spawn_file_actions_destroy(&streams);
    if (problem != 0) throw std::system_error(problem, std::generic_category(), command.front());
    int status = 0;
    waitpid(child, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), folder.read("out"),
            folder.read("err")};
}

bool ran_in_child(std::vector<std::string> settings) {
    if (std::getenv("YOKE_TEST_IS_CHILD") != nullptr) return false;
    settings.emplace_back("YOKE_TEST_IS_CHILD=1");
    const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
    pass_on(run_child({std::filesystem::read_symlink("/proc/self/exe"), "--gtest_color=no",
                       std::string("--gtest_filter=") + test.test_suite_name() + "." + test.name()},
                      settings));
    return true;
}

} // namespace yoke::test
