#include "team/build_slot.hpp"

#include "os/process_exit.hpp"
#include "trace/spans.hpp"

#include <condition_variable>

namespace yoke::detail {
namespace {

/// One for the whole process, so that a launch can wait for whichever of its workers is ready first.
struct build_bell {
    std::mutex mutex;
    std::condition_variable rung;
};

build_bell& the_build_bell() {
    static auto* const bell = new build_bell; // never destroyed: a build may end during exit
    return *bell;
}

} // namespace

void wait_for_builds(const std::function<bool()>& condition) {
    refuse_in_forked_child();
    std::unique_lock lock(the_build_bell().mutex);
    if (condition()) return;
    const trace_span waiting(activity::wait, "wait for a build");
    the_build_bell().rung.wait(lock, condition);
}

void announce_build_end() {
    const std::lock_guard lock(the_build_bell().mutex);
    the_build_bell().rung.notify_all();
}

} // namespace yoke::detail
