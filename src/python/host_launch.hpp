#pragma once

#include "yoke/launch/run.hpp"

namespace yoke::python {

/// `run`, for a thread that may be interrupted. A kernel cannot be stopped, and must not write to the
/// caller's memory after the call. So an interruption waits for the chunks that are running, unless all data
/// is on the host and has at most `most_copied` bytes, in which case the launch works on copies.
run_report run_interruptibly(const team& workers, const kernel& code, const grid& items,
                             std::span<const argument> arguments, std::size_t most_copied);

} // namespace yoke::python
