#include "algorithms/prebuild.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>

namespace yoke::bench {

void build_side_by_side(std::size_t jobs, std::size_t processes,
                        const std::function<void(std::size_t)>& job) {
    std::fflush(nullptr);
    for (std::size_t process = 0; process < std::min(processes, jobs); ++process) {
        if (fork() != 0) continue;
        setenv("YOKE_DEVICES", "best", 0);
        for (std::size_t i = process; i < jobs; i += processes) {
            try {
                job(i);
            } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the timed run reports it.
            }
        }
        std::exit(0);
    }
    while (wait(nullptr) > 0) continue;
}

} // namespace yoke::bench
