#pragma once

#include "yoke/launch/run.hpp"

namespace yoke::python {

/// `run`, for a thread that may be interrupted. A kernel cannot be stopped, and must not write to the
/// caller's memory after the call. So an interruption waits for the chunks that are running, unless the host
/// data is small enough for the launch to work on copies.
run_report run_interruptibly(const team& workers, const kernel& code, const grid& items,
                             std::span<const argument> arguments);

} // namespace yoke::python
