/// Runs a function that may crash or hang in a process of its own.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace yoke::cli {

/// How a child talks to its parent. What it has sent outlasts a crash.
class parent_pipe {
public:
    explicit parent_pipe(int descriptor) : descriptor_(descriptor) {}

    /// The first field says what kind of message it is, and is never "end".
    void send(const std::vector<std::string>& fields) const;

private:
    int descriptor_;
};

struct child_result {
    std::vector<std::vector<std::string>> messages;
    std::string thrown;    ///< The message of the exception that left the function, if one did.
    std::string death;     ///< If the function never came back: "crashed (Aborted)" or "hung for 20 s".
    std::string last_line; ///< Of all that the child printed.
};

/// Runs `function` in a fork, which is killed if it sends nothing for `patience`, and ends without exit
/// handlers. The caller must have no other thread.
child_result run_child(std::chrono::seconds patience, const std::function<void(parent_pipe)>& function);

} // namespace yoke::cli
