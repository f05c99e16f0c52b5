#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace yoke::cli {

/// An interval of time, in nanoseconds since the trace began.
struct time_span {
    std::int64_t start = 0;
    std::int64_t end = 0;

    std::int64_t length() const { return end - start; }
};

struct traced_event {
    std::string name;
    std::string kind; ///< Such as "kernel", "upload" or "wait".
    time_span time;
    std::uint64_t process = 0;
    std::uint64_t thread = 0;
    std::optional<std::uint64_t> worker;
    std::uint64_t bytes = 0;
    bool is_timed_by_host = false;
    bool has_outcome = false; ///< It failed, or had not ended.

    /// Whether it was on a device's queue, and not on a host thread.
    bool is_command() const { return process != 1; }
    bool is_transfer() const { return kind == "upload" || kind == "download"; }
};

/// What a trace file holds.
struct recording {
    std::vector<traced_event> events; ///< By start.
    std::map<std::uint64_t, std::string> process_names;

    std::string name_of_process(std::uint64_t process) const;

    /// From the first start to the last end.
    time_span extent() const;
};

/// Refuses text that is not a whole trace of yoke's, and says which it is.
recording parse_recording(const std::string& text);

/// Three digits and a unit, such as "12.5 ms".
std::string duration_text(std::int64_t nanoseconds);

/// `name` with a space for each control character, so that it keeps to its line and column.
std::string on_one_line(std::string name);

} // namespace yoke::cli
