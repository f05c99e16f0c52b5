#include "cli/command_fixture.hpp"

#include <nlohmann/json.hpp>

#include <cstdlib>
#include <filesystem>

namespace yoke::test {

command::command() {
    std::filesystem::copy_file(YOKE_SOURCE_FOLDER "/tests/cli/kernels.cl", folder.path("k.cl"));
    folder.write("x.npy", fixture("f4.npy"));
}

child_result command::shell(const std::string& line, std::vector<std::string> settings) const {
    settings.insert(settings.begin(), {"YOKE_DEVICES=portable",
                                       std::string("PATH=" YOKE_COMMAND_FOLDER ":") + std::getenv("PATH")});
    return run_child({"sh", "-c", "cd \"$0\" || exit; " + line, folder.path()}, settings);
}

std::string command::run(const std::string& kernel_and_flags) const {
    const child_result result = shell("yoke run k.cl --kernel " + kernel_and_flags);
    EXPECT_EQ(result.status, 0) << kernel_and_flags;
    EXPECT_EQ(result.err, "");
    return result.out;
}

testing::AssertionResult command::fails(const std::string& line, int status,
                                        std::initializer_list<std::string_view> words) const {
    const std::string names_before = names_in(folder);
    const child_result result = shell(line);
    if (result.status != status || !result.out.empty() || !result.err.starts_with("yoke: ") ||
        result.err.find("\nyoke: ") != std::string::npos)
        return testing::AssertionFailure() << "status " << result.status << ": " << result.out << result.err;
    if (names_in(folder) != names_before)
        return testing::AssertionFailure() << "it left " << names_in(folder);
    return mentions(result.err, words);
}

std::string json_at(const std::string& text, const std::string& pointer) {
    const nlohmann::json object = nlohmann::json::parse(text);
    const nlohmann::json::json_pointer place(pointer);
    return object.contains(place) ? object.at(place).dump() : "absent";
}

std::vector<std::string> json_items(const std::string& text, const std::string& pointer) {
    std::vector<std::string> items;
    for (const nlohmann::json& item : nlohmann::json::parse(json_at(text, pointer)))
        items.push_back(item.dump());
    return items;
}

} // namespace yoke::test
