#pragma once

#include "os/growing_file.hpp"
#include "trace/trace_record.hpp"

#include <set>
#include <span>

namespace yoke::detail {

/// What a trace file has before its first event, and after its last.
inline constexpr const char* trace_opening =
    R"({"otherData":{"producer":"yoke","format":1},"displayTimeUnit":"ns","traceEvents":[)"
    "\n"
    R"({"ph":"M","name":"process_name","pid":1,"args":{"name":"host"}})";
inline constexpr const char* trace_closing = "\n]}\n";

/// A Chrome trace that grows as records come, so that a long one needs no memory. For one thread at a time.
class trace_file {
public:
    /// Throws `argument_error` if the file cannot be made. Times count from now.
    explicit trace_file(std::string path);

    /// Leaves out what began before the trace did.
    void write(std::span<const trace_record> records);

    /// Throws `error` if any write has failed.
    void close();

private:
    void name_row(const trace_row& row, std::string& text);

    growing_file file_;
    trace_time origin_ = trace_now();
    std::set<std::uint64_t> named_processes_;
    std::set<std::pair<std::uint64_t, std::uint64_t>> named_threads_;
};

} // namespace yoke::detail
