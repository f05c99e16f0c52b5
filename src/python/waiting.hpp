#pragma once

#include "base/interruption.hpp"
#include "python/module.hpp"

#include <optional>
#include <type_traits>

namespace yoke::python {

/// Lets other Python threads run until `end`, which must be called. On the main thread, long waits run
/// Python's signal handlers meanwhile.
class released_gil {
public:
    released_gil();
    released_gil(const released_gil&) = delete;
    released_gil& operator=(const released_gil&) = delete;

    /// Takes the GIL back, and throws what a signal handler has raised.
    void end();

private:
    struct signal_watch final : detail::interruption_source {
        explicit signal_watch(released_gil& of) : owner(of) {}
        bool has_fired() noexcept override;

        released_gil& owner;
        std::chrono::steady_clock::time_point last_look;
    };

    PyThreadState* thread_ = nullptr;
    std::optional<signal_watch> watch_;
    std::exception_ptr raised_;
};

/// Returns `work()`, for any call of the library that may build a kernel or wait for a device. It runs on
/// this thread without the GIL, so it must touch no Python object, nor anything that another thread may
/// change through one: give it copies. After Ctrl-C its wait for a device ends early and this throws
/// `KeyboardInterrupt`, while what was queued runs on. It costs about 0.1 µs, and calls may nest.
template <class Work>
auto waiting(const Work& work) {
    released_gil scope;
    try {
        if constexpr (std::is_void_v<decltype(work())>) {
            work();
            scope.end();
        } else {
            auto result = work();
            scope.end();
            return result;
        }
    } catch (...) {
        scope.end();
        throw;
    }
}

} // namespace yoke::python
