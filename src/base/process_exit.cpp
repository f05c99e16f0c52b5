#include "base/process_exit.hpp"

#include "base/helper_threads.hpp"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <unistd.h>
#include <vector>

namespace yoke::detail {
namespace {

std::atomic<bool> has_exited = false;
/// The process that asked for drains. A child forked from it has none of the threads that they wait for.
std::atomic<pid_t> draining_process = 0;

struct drain_list {
    std::mutex mutex;
    std::vector<void (*)()> drains;
};

drain_list& exit_drains() {
    static auto* const list = new drain_list; // never destroyed: it is used during exit
    return *list;
}

void drain_all() {
    if (draining_process != getpid()) return;
    wait_for_background_jobs();
    std::unique_lock lock(exit_drains().mutex);
    const std::vector<void (*)()> drains = exit_drains().drains;
    lock.unlock();
    for (const auto drain : drains) drain();
}

/// A driver's compiler makes static objects as it goes, and those are destroyed before any exit handler that
/// was registered earlier. Only the exiting thread's thread-local objects are destroyed sooner. So the thread
/// that loads the library, usually the main one, drains as it ends.
struct early_drain {
    ~early_drain() { drain_all(); }
};

[[maybe_unused]] const bool early_drain_is_armed = [] {
    thread_local const early_drain at_thread_end;
    return true;
}();

} // namespace

bool exiting() noexcept {
    return has_exited.load(std::memory_order_relaxed);
}

void call_before_exit(void (*drain)()) {
    const std::lock_guard lock(exit_drains().mutex);
    exit_drains().drains.push_back(drain);
    draining_process = getpid();
    std::atexit([] {
        if (!exiting()) drain_all();
        has_exited = true;
    });
}

} // namespace yoke::detail
