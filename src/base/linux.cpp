#include "base/linux.hpp"

#include <algorithm>
#include <sched.h>
#include <thread>
#include <unistd.h>

namespace yoke::detail {

std::size_t usable_cores() {
    static const std::size_t cores = [] {
        cpu_set_t allowed;
        if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
            return static_cast<unsigned>(CPU_COUNT(&allowed));
        return std::max(1U, std::thread::hardware_concurrency());
    }();
    return cores;
}

long process_id() noexcept {
    return getpid();
}

bool is_main_thread() noexcept {
    return gettid() == getpid();
}

} // namespace yoke::detail
