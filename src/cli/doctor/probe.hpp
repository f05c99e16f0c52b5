#pragma once

#include "cli/doctor/finding.hpp"
#include "os/command/child_process.hpp"

#include <chrono>
#include <functional>
#include <optional>

namespace yoke::cli {

/// How a probe talks to the doctor. What it has sent outlasts a crash.
class probe_channel {
public:
    explicit probe_channel(parent_pipe pipe) : pipe_(pipe) {}

    /// Says what comes next, such as "loading", and starts the time limit anew.
    void begin(const std::string& step) const { pipe_.send({"step", step}); }
    void report(const finding& result) const;
    /// Adds to `probe_result::facts`.
    void note(const std::string& fact) const { pipe_.send({"fact", fact}); }

private:
    parent_pipe pipe_;
};

struct probe_result {
    std::vector<finding> findings;
    std::vector<std::string> facts;
    std::optional<std::string> death; ///< If it did not end well: "crashed (Aborted) while loading".
    std::string last_words;           ///< The last line that drivers printed.
};

/// Runs `probe` in a forked process, which is killed if a step takes longer than `patience`. The caller must
/// never have used OpenCL, and must have no other thread.
probe_result run_probe(std::chrono::seconds patience, const std::function<void(const probe_channel&)>& probe);

} // namespace yoke::cli
