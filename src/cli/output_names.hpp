#pragma once

#include "os/command/output_files.hpp"

#include <map>
#include <string>
#include <vector>

namespace yoke::cli {

/// Keeps the outputs of one call clear of its inputs, of each other, and of the text that it prints.
class output_names {
public:
    /// `inputs` are all the files that the call reads.
    explicit output_names(std::vector<std::string> inputs) : inputs_(std::move(inputs)) {}

    /// Refuses a `path` that cannot be written, or is an input or an earlier output under any name.
    /// `subject` stands for it in messages, as in "--out y=y.npy".
    output_target add(const std::string& subject, const std::string& path);

    /// For a call that uses devices, before it does: counts the trace that YOKE_TRACE asks for, and begins
    /// it.
    void add_process_trace();

    /// Call it after the last `add`. If an output goes to standard output, whatever is printed there from now
    /// on, by a kernel too, goes to standard error; and the other way round.
    void divert_text() const;

private:
    void require_own_file(const std::string& subject, const output_target& target) const;

    std::vector<std::string> inputs_;
    std::map<std::string, output_target> outputs_; ///< By subject.
};

} // namespace yoke::cli
