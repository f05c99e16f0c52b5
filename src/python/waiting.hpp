#pragma once

#include "python/module.hpp"

#include <type_traits>

namespace yoke::python {

/// Lets other Python threads run until `end`, or until it is destroyed.
class released_gil {
public:
    released_gil();
    released_gil(const released_gil&) = delete;
    released_gil& operator=(const released_gil&) = delete;
    ~released_gil();

    /// Takes the GIL back, and throws what a signal handler has raised meanwhile.
    void end();

private:
    PyThreadState* thread_;
};

/// Returns `work()`, for any call of the library that may build a kernel or wait for a device. It runs on
/// this thread without the GIL, so it must touch no Python object, nor anything that another thread may
/// change through one: give it copies. After Ctrl-C its wait for a device ends early and this throws
/// `KeyboardInterrupt`, while what was queued runs on. It costs about 0.1 µs, and calls may nest.
template <class Work>
auto waiting(const Work& work) {
    released_gil scope;
    if constexpr (std::is_void_v<decltype(work())>) {
        work();
        scope.end();
    } else {
        auto result = work();
        scope.end();
        return result;
    }
}

} // namespace yoke::python
