#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace yoke::detail {

/// What YOKE_LOG can name, with commas between. "all" and "1" mean every topic but `kernels`.
enum class log_topic { devices, build, cache, memory, schedule, kernels };

bool logs(log_topic topic);
void write_log_line(log_topic topic, std::string_view text);

/// Writes one line to standard error if YOKE_LOG asks for `topic`.
template <class... Values>
void log(log_topic topic, fmt::format_string<Values...> format, Values&&... values) {
    if (logs(topic)) write_log_line(topic, fmt::format(format, std::forward<Values>(values)...));
}

} // namespace yoke::detail
