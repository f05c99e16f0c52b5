#include "trace/spans.hpp"

#include "base/log.hpp"
#include "yoke/trace/trace.hpp"

namespace yoke {
namespace detail {
namespace {

std::shared_ptr<trace_context> copy_of_context() {
    const std::shared_ptr<const trace_context> outer = current_trace_context();
    return outer ? std::make_shared<trace_context>(*outer) : std::make_shared<trace_context>();
}

} // namespace

std::shared_ptr<const trace_context> current_trace_context() noexcept {
    return std::static_pointer_cast<const trace_context>(scoped_thread_context::current());
}

void trace_span::begin(activity kind, std::string_view name, std::optional<std::uint64_t> worker) {
    record_ = std::make_unique<trace_record>(trace_record{.kind = kind,
                                                          .name = std::string(name),
                                                          .row = this_threads_row(),
                                                          .context = current_trace_context()});
    record_->worker = worker || !record_->context ? worker : record_->context->worker;
    const bool hides_commands = kind == activity::start || kind == activity::allocate;
    if (worker || hides_commands || kind == activity::label) {
        const std::shared_ptr<trace_context> inner = copy_of_context();
        if (kind == activity::label) inner->labels.emplace_back(name);
        inner->worker = record_->worker;
        inner->hides_commands |= hides_commands;
        inside_.emplace(inner);
    }
    exceptions_ = std::uncaught_exceptions();
    record_->start = trace_now();
}

void trace_span::end() noexcept {
    record_->end = trace_now();
    try {
        if (std::uncaught_exceptions() > exceptions_) record_->outcome = "threw";
        add_to_trace(std::move(*record_));
    } catch (const std::exception& failure) {
        log(log_topic::schedule, "a span is missing from the trace: {}", failure.what());
    }
}

void trace_chunk::begin(std::uint64_t worker, index_range groups, std::size_t all_groups) {
    const std::shared_ptr<trace_context> inner = copy_of_context();
    inner->worker = worker;
    inner->chunk = groups;
    inner->is_one_of_many_chunks = groups.size() < all_groups;
    inside_.emplace(inner);
}

struct label_frame : trace_span {
    using trace_span::trace_span;
};

} // namespace detail

trace_label::trace_label(std::string_view text) {
    if (detail::tracing()) frame_ = std::make_unique<detail::label_frame>(detail::activity::label, text);
}

trace_label::~trace_label() = default;

} // namespace yoke
