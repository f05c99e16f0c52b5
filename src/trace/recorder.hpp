/// Takes records from any thread, and hands them to the traces that are on.
#pragma once

#include "trace/trace_record.hpp"
#include "yoke/trace/process_trace.hpp"

#include <atomic>

namespace yoke::detail {

enum class trace_switch { unread, off, on };
extern std::atomic<trace_switch> the_trace_switch;

/// Whether a trace is on. When none is, this is one load and all that tracing costs.
inline bool tracing() noexcept {
    const trace_switch now = the_trace_switch.load(std::memory_order_relaxed);
    return now != trace_switch::off && (now == trace_switch::on || read_trace_switch());
}

void add_to_trace(trace_record record);

/// Writes the records so far, if there are many. A thread whose time matters little calls this now and then,
/// so that no other has to.
void write_trace_backlog();

/// Has `settle` called before a trace ends, to add the records that are still to come.
void call_before_trace_ends(void (*settle)()) noexcept;

/// The row of the calling thread.
std::shared_ptr<const trace_row> this_threads_row();

} // namespace yoke::detail
