#pragma once

#include "cli/system/held_signals.hpp"

#include <string>
#include <vector>

namespace yoke::cli {

/// While this lives, a signal that ends the process first removes some files. It is for a process that may be
/// waiting for others, and so cannot hold the signal back until its destructors have run. One at a time.
class files_to_remove {
public:
    files_to_remove();
    files_to_remove(const files_to_remove&) = delete;
    files_to_remove& operator=(const files_to_remove&) = delete;
    ~files_to_remove();

    /// Names the files; only the first call counts.
    void are(const std::vector<std::string>& paths);

private:
    std::vector<std::string> paths_;
    std::array<struct sigaction, held_signals::held.size()> before_{};
};

} // namespace yoke::cli
