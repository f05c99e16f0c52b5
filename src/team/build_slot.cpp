#include "team/build_slot.hpp"

#include "os/process_exit.hpp"
#include "trace/spans.hpp"

#include <condition_variable>

namespace yoke::detail {
namespace {

/// One for the whole process, so that a launch can wait for whichever of its workers is ready first.
struct build_signal {
    std::mutex mutex;
    std::condition_variable any_ended;
};

build_signal& the_build_signal() {
    static auto* const made = new build_signal; // never destroyed: a build may end during exit
    return *made;
}

} // namespace

void wait_for_builds(const std::function<bool()>& condition) {
    refuse_in_forked_child();
    std::unique_lock lock(the_build_signal().mutex);
    if (condition()) return;
    const trace_span waiting(activity::wait, "wait for a build");
    the_build_signal().any_ended.wait(lock, condition);
}

void announce_build_end() {
    const std::lock_guard lock(the_build_signal().mutex);
    the_build_signal().any_ended.notify_all();
}

} // namespace yoke::detail
