#pragma once

#include "base/fail.hpp"
#include "mpi/communicator.hpp"

#include <exception>
#include <string_view>

namespace yoke::detail {

/// Collective, and the first thing that every collective operation does. It sleeps while it waits, and
/// leaves the ranks in step.
///
/// If some rank has a `failure`, all throw that of the lowest, as `cluster::together` says. Otherwise, if
/// `call` differs between ranks, all throw an `argument_error` that shows the first line that differs. So
/// `call` should describe, a line for each, all that must be the same for the messages that follow to match.
void agree(const communicator& ranks, std::string_view call, const std::exception_ptr& failure = nullptr);

/// Runs `step`, which makes no collective call, and then agrees.
template <class Step>
void together(const communicator& ranks, std::string_view call, const Step& step) {
    agree(ranks, call, failure_of(step));
}

} // namespace yoke::detail
