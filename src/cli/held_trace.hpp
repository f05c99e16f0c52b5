#pragma once

#include "os/command/output_files.hpp"
#include "os/files.hpp"

#include <string>

namespace yoke::cli {

/// A file in memory for the library to record a trace into, so that the trace can appear together with the
/// other outputs or not at all.
class held_trace {
public:
    explicit held_trace(output_target target) : target_(std::move(target)) {}

    /// What to give the library.
    std::string path() const { return file_.path(); }

    /// The output, once the trace has ended.
    output_file file() const;

    /// Writes the trace of a job that ran and failed, if that replaces no file.
    void leave_after_failure() const noexcept;

private:
    output_target target_;
    detail::nameless_file file_{detail::nameless_file::medium::memory, "the trace"};
};

} // namespace yoke::cli
