#pragma once

#include "base/index_range.hpp"

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace yoke::detail {

/// Nanoseconds on the host's steady clock, to which all devices' times are brought.
using trace_time = std::int64_t;

inline trace_time trace_now() noexcept {
    return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
}

/// Up to `map` these are commands of a queue. The rest are spans of a host thread.
enum class activity { kernel, upload, download, copy, fill, map, start, allocate, build, run, wait, label };

const char* name_of(activity kind) noexcept;

/// What a thread is working for. Helper jobs inherit it.
struct trace_context {
    std::vector<std::string> labels; ///< outermost first
    std::optional<std::uint64_t> worker;
    std::optional<index_range> chunk; ///< in work-groups along the dimension that is cut
    bool is_one_of_many_chunks = false;
    bool hides_commands = false;
};

/// A line of the timeline, on which spans may nest but never cross.
struct trace_row {
    std::uint64_t process = 0; ///< the host, a worker, or a device that the application uses by itself
    std::uint64_t thread = 0;
    std::string process_name;
    std::string thread_name;

    static constexpr std::uint64_t host = 1;
    static constexpr std::uint64_t first_device = 2;
    static constexpr std::uint64_t first_worker = 1000;
};

struct trace_record {
    activity kind = activity::label;
    std::string name;
    trace_time start = 0;
    trace_time end = 0;
    std::shared_ptr<const trace_row> row;
    std::shared_ptr<const trace_context> context; ///< may be null
    std::optional<std::uint64_t> worker;
    std::size_t bytes = 0;
    bool is_timed_by_device = false;
    std::string outcome; ///< empty if it ended well
};

} // namespace yoke::detail
