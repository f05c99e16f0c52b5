#pragma once

#include <string>
#include <vector>

namespace yoke::test {

struct child_result {
    int status = 0; ///< The exit status, or 128 plus the signal that ended the child.
    std::string out;
    std::string err;
};

/// Runs a program to its end. `settings` change its environment: "NAME=value" sets, a bare "NAME" unsets.
child_result run_child(const std::vector<std::string>& command,
                       const std::vector<std::string>& settings = {});

/// Runs the current test again in a process of its own, with `settings` as in `run_child`, and passes on its
/// failure or skip, and its lines that begin "measured: ". Returns false in that process, so a test that
/// needs fresh global state begins:
///
///     if (ran_in_child({"YOKE_DEVICES=cpu"})) return;
bool ran_in_child(std::vector<std::string> settings = {});

} // namespace yoke::test
