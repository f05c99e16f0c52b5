#pragma once

#include "yoke/base/export.hpp"

#include <memory>
#include <string>
#include <string_view>

namespace yoke {
namespace detail {
class trace_file;
struct label_frame;
} // namespace detail

/// Records every build, transfer, kernel and wait of the process, on all threads, while it lives. The file is
/// Chrome trace JSON, for Perfetto or `yoke trace`. Traces may overlap, and YOKE_TRACE makes one more.
class YOKE_API trace {
public:
    /// An older file at `path` is replaced when the trace ends whole, and a stream such as /dev/stdout is
    /// added to. Throws `argument_error` if it cannot be written, or is a kernel's source or header or
    /// another trace.
    explicit trace(const std::string& path);
    trace(const trace&) = delete;
    trace& operator=(const trace&) = delete;
    ~trace();

    /// Ends the trace early. Like the destructor it waits for the work that is queued on workers, but it
    /// throws `error` if the file could not be written.
    void finish();

private:
    std::shared_ptr<detail::trace_file> file_;
};

/// Puts `text` on everything that this thread begins until the end of the scope, whichever thread or device
/// then does it, and shows the scope as a span. Labels nest. One that is made while no trace is on does
/// nothing.
class YOKE_API trace_label {
public:
    explicit trace_label(std::string_view text);
    trace_label(const trace_label&) = delete;
    trace_label& operator=(const trace_label&) = delete;
    ~trace_label();

private:
    std::unique_ptr<detail::label_frame> frame_;
};

} // namespace yoke
