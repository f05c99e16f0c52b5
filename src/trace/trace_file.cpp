#include "trace/trace_file.hpp"
#include <cassert>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace yoke::detail {
namespace {

/// Bytes that are not UTF-8 become U+FFFD.
std::string as_json_string(const std::string& text) {
    const auto is_plain = [](char letter) {
        return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    };
    if (std::ranges::all_of(text, is_plain)) return '"' + text + '"';
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// The members of `args`, each after a comma.
std::string arguments_of(const trace_record& record) {
    std::string text;
    if (record.worker) text += fmt::format(R"(,"worker":{})", *record.worker);
    if (record.context && record.context->chunk)
        text += fmt::format(R"(,"chunk":[{},{}])", record.context->chunk->begin, record.context->chunk->end);
    if (record.context && !record.context->labels.empty()) {
        text += R"(,"labels":[)";
        for (const std::string& label : record.context->labels) text += as_json_string(label) + ',';
        text.back() = ']';
    }
    if (record.bytes > 0) text += fmt::format(R"(,"bytes":{})", record.bytes);
    if (record.kind <= activity::map)
        text += record.is_timed_by_device ? R"(,"clock":"device")" : R"(,"clock":"host")";
    if (!record.outcome.empty()) text += R"(,"outcome":)" + as_json_string(record.outcome);
    return text;
}

} // namespace

const char* name_of(activity kind) noexcept {
    constexpr std::array names{"kernel", "upload",   "download", "copy", "fill", "map",
                               "start",  "allocate", "build",    "run",  "wait", "label"};
    return names[static_cast<std::size_t>(kind)];
}

trace_file::trace_file(std::string path) : file_(std::move(path)) {
    file_.append(trace_opening);
    named_processes_.insert(trace_row::host);
}

void trace_file::write(std::span<const trace_record> records) {
    std::string text;
    for (const trace_record& record : records) {
        if (record.start < origin_) continue;
        assert(record.row && record.start <= record.end);
        name_row(*record.row, text);
        // The format counts in microseconds. Whole numbers keep every nanosecond.
        const trace_time start = record.start - origin_;
        const trace_time length = record.end - record.start;
        text += fmt::format(",\n"
                            R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},)"
                            R"("ts":{}.{:03},"dur":{}.{:03},"args":{{{}}}}})",
                            as_json_string(record.name), name_of(record.kind), record.row->process,
                            record.row->thread, start / 1000, start % 1000, length / 1000, length % 1000,
                            arguments_of(record).erase(0, 1));
    }
    file_.append(text);
}

void trace_file::name_row(const trace_row& row, std::string& text) {
    if (!named_threads_.emplace(row.process, row.thread).second) return;
    const auto name = [&](const char* what, const std::string& value) {
        text += fmt::format(",\n"
                            R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":{}}}}})",
                            what, row.process, row.thread, as_json_string(value));
    };
    if (named_processes_.insert(row.process).second) name("process_name", row.process_name);
    name("thread_name", row.thread_name);
}

void trace_file::close() {
    file_.append(trace_closing);
    file_.close();
}

} // namespace yoke::detail
