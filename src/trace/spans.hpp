/// What other rooms put around their work. While no trace is on, each costs a test of one flag.
#pragma once

#include "base/thread_context.hpp"
#include "trace/recorder.hpp"

#include <string_view>

namespace yoke::detail {

/// Null if the thread has none.
std::shared_ptr<const trace_context> current_trace_context() noexcept;

/// Records a scope on this thread's row. A `start` or `allocate` hides the commands inside it, which move
/// none of the user's data.
class trace_span {
public:
    trace_span(activity kind, std::string_view name, std::optional<std::uint64_t> worker = std::nullopt) {
        if (tracing()) begin(kind, name, worker);
    }
    trace_span(const trace_span&) = delete;
    trace_span& operator=(const trace_span&) = delete;
    ~trace_span() {
        if (record_) end();
    }

private:
    void begin(activity kind, std::string_view name, std::optional<std::uint64_t> worker);
    void end() noexcept;

    std::unique_ptr<trace_record> record_;
    std::optional<scoped_thread_context> inside_;
    int exceptions_ = 0;
};

/// Marks what this thread begins in the scope as part of a chunk: `groups` out of `all_groups`.
class trace_chunk {
public:
    trace_chunk(std::uint64_t worker, index_range groups, std::size_t all_groups) {
        if (tracing()) begin(worker, groups, all_groups);
    }

private:
    void begin(std::uint64_t worker, index_range groups, std::size_t all_groups);

    std::optional<scoped_thread_context> inside_;
};

} // namespace yoke::detail
