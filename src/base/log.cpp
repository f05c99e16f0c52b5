#include "base/log.hpp"
#include "base/text.hpp"

#include "base/settings.hpp"

#include <array>
#include <bitset>
#include <cstdio>

namespace yoke::detail {
namespace {

constexpr std::array topic_names{"devices", "build", "cache", "memory", "schedule", "kernels"};

std::bitset<topic_names.size()> wanted_topics() {
    const std::string wanted = lower_case(environment("YOKE_LOG").value_or(""));
    const auto names = [&](const char* word) { return wanted.find(word) != std::string::npos; };
    std::bitset<topic_names.size()> topics;
    if (wanted == "1" || names("all")) topics.set().reset(static_cast<std::size_t>(log_topic::kernels));
    for (std::size_t i = 0; i < topic_names.size(); ++i)
        if (names(topic_names[i])) topics.set(i);
    return topics;
}

} // namespace

bool logs(log_topic topic) {
    static const auto topics = wanted_topics();
    return topics[static_cast<std::size_t>(topic)];
}

void write_log_line(log_topic topic, std::string_view text) {
    const std::string line = fmt::format("yoke {}: {}\n", topic_names[static_cast<std::size_t>(topic)], text);
    std::fwrite(line.data(), 1, line.size(), stderr);
}

} // namespace yoke::detail
