#include "python/waiting.hpp"

#include <utility>

namespace yoke::python {

released_gil::released_gil() : thread_(PyGILState_Check() != 0 ? PyEval_SaveThread() : nullptr) {}

released_gil::~released_gil() {
    end();
}

void released_gil::end() {
    if (thread_ != nullptr) PyEval_RestoreThread(std::exchange(thread_, nullptr));
}

} // namespace yoke::python
