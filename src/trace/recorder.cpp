#include "trace/recorder.hpp"

#include "base/fail.hpp"
#include "base/settings.hpp"
#include "os/machine.hpp"
#include "trace/trace_file.hpp"
#include "yoke/trace/trace.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace yoke {
namespace detail {

std::atomic<trace_switch> the_trace_switch = trace_switch::unread;

namespace {

constexpr std::size_t records_worth_writing = 512;
constexpr std::size_t most_unwritten_records = 1 << 16;

struct trace_recorder {
    std::mutex files_mutex; ///< taken before `mutex`
    std::vector<std::shared_ptr<trace_file>> files;

    std::mutex mutex;
    std::vector<trace_record> unwritten;
    std::vector<std::shared_ptr<const trace_row>> thread_rows;

    std::atomic<void (*)()> settle = nullptr;
    const long process = process_id();
};

void end_all_traces();

trace_recorder& the_recorder() {
    static auto* const recorder = (std::atexit(end_all_traces), new trace_recorder); // used during exit
    return *recorder;
}

void write_if_at_least(std::size_t count) {
    trace_recorder& recorder = the_recorder();
    const std::lock_guard writing(recorder.files_mutex);
    std::unique_lock lock(recorder.mutex);
    if (recorder.unwritten.size() < count) return;
    const std::vector<trace_record> batch = std::exchange(recorder.unwritten, {});
    lock.unlock();
    for (const auto& file : recorder.files) file->write(batch);
}

std::shared_ptr<trace_file> begin_trace(const std::string& path) {
    auto file = std::make_shared<trace_file>(path);
    const std::lock_guard lock(the_recorder().files_mutex);
    the_recorder().files.push_back(file);
    the_trace_switch = trace_switch::on;
    return file;
}

void end_trace(const std::shared_ptr<trace_file>& file) {
    trace_recorder& recorder = the_recorder();
    if (recorder.process != process_id()) return; // a forked child must leave its parent's file alone
    if (const auto settle = recorder.settle.load()) settle();
    write_if_at_least(1);
    const std::lock_guard lock(recorder.files_mutex);
    if (std::erase(recorder.files, file) == 0) return;
    if (recorder.files.empty()) the_trace_switch = trace_switch::off;
    file->close();
}

/// For callers that cannot throw. The user asked for this trace, so its loss must not pass in silence.
template <class Action>
void warn_if_it_throws(const char* subject, const Action& action) noexcept {
    try {
        action();
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "yoke: %s%s\n", subject, failure.what());
    }
}

void end_all_traces() {
    if (the_recorder().process != process_id()) return;
    std::unique_lock lock(the_recorder().files_mutex);
    const std::vector<std::shared_ptr<trace_file>> files = the_recorder().files;
    lock.unlock();
    for (const auto& file : files) warn_if_it_throws("", [&] { end_trace(file); });
}

} // namespace

void keep_older_traces() noexcept {
    growing_file::keep_older_files();
}

std::optional<std::string> process_trace_path() {
    std::optional<std::string> path = environment("YOKE_TRACE");
    if (!path || switched_off("YOKE_TRACE")) return std::nullopt;
    for (std::size_t at = path->find("%p"); at != std::string::npos; at = path->find("%p", at))
        path->replace(at, 2, std::to_string(process_id()));
    return path;
}

bool read_trace_switch() noexcept {
    // Not when the library loads: `yoke trace` must be able to read the file that YOKE_TRACE names.
    [[maybe_unused]] static const bool has_read = [] {
        warn_if_it_throws("YOKE_TRACE: ", [] {
            if (const auto path = process_trace_path()) begin_trace(*path);
        });
        trace_switch unread = trace_switch::unread;
        the_trace_switch.compare_exchange_strong(unread, trace_switch::off);
        return true;
    }();
    return the_trace_switch == trace_switch::on;
}

void add_to_trace(trace_record record) {
    if (!tracing()) return;
    std::unique_lock lock(the_recorder().mutex);
    the_recorder().unwritten.push_back(std::move(record));
    const bool is_full = the_recorder().unwritten.size() >= most_unwritten_records;
    lock.unlock();
    if (is_full) write_if_at_least(most_unwritten_records);
}

void write_trace_backlog() {
    write_if_at_least(records_worth_writing);
}

void call_before_trace_ends(void (*settle)()) noexcept {
    the_recorder().settle = settle;
}

std::shared_ptr<const trace_row> this_threads_row() {
    thread_local std::size_t number = 0;
    const std::lock_guard lock(the_recorder().mutex);
    auto& rows = the_recorder().thread_rows;
    if (number == 0) {
        rows.push_back(std::make_shared<trace_row>(
            trace_row{trace_row::host, rows.size() + 1, "host", fmt::format("thread {}", rows.size() + 1)}));
        number = rows.size();
    }
    return rows[number - 1];
}

} // namespace detail

trace::trace(const std::string& path) {
    detail::read_trace_switch();
    file_ = detail::begin_trace(path);
}

trace::~trace() {
    detail::warn_if_it_throws("", [&] { finish(); });
}

void trace::finish() {
    if (const std::shared_ptr<detail::trace_file> file = std::move(file_)) detail::end_trace(file);
}

} // namespace yoke
