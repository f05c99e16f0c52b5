#include "python/waiting.hpp"

#include "os/machine.hpp"
#include "os/process_exit.hpp"

#include <thread>
#include <utility>

namespace yoke::python {
namespace {

/// While Python exits, it ends a daemon thread that asks for the GIL by unwinding its stack. Destructors
/// would then run without the GIL, so the thread sleeps instead, as it does from Python 3.14 on.
void take_gil(PyThreadState* thread) noexcept {
    try {
        PyEval_RestoreThread(thread);
    } catch (...) {
        for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
    }
}

} // namespace

released_gil::released_gil() {
    detail::refuse_in_forked_child();
    if (PyGILState_Check() == 0) return;
    thread_ = PyEval_SaveThread();
    thread_local const bool gets_signals = detail::is_main_thread();
    if (gets_signals) watch_.emplace(*this);
}

void released_gil::end() {
    if (thread_ == nullptr) return;
    watch_.reset();
    take_gil(std::exchange(thread_, nullptr));
    if (raised_) std::rethrow_exception(std::exchange(raised_, nullptr));
}

bool released_gil::signal_watch::has_fired() noexcept {
    if (owner.raised_) return true;
    // Another thread may keep the GIL for milliseconds, so a brief job never asks for it.
    const auto now = std::chrono::steady_clock::now();
    if (last_look == std::chrono::steady_clock::time_point()) last_look = now;
    if (now - last_look < detail::interruption_interval) return false;
    last_look = now;
    take_gil(owner.thread_);
    if (PyErr_CheckSignals() != 0) owner.raised_ = std::make_exception_ptr(nb::python_error());
    PyEval_SaveThread();
    return owner.raised_ != nullptr;
}

} // namespace yoke::python
