#include "cli/trace/recording.hpp"

#include "cli/refuse.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace yoke::cli {
namespace {

using trace_json = nlohmann::json;

/// A month.
constexpr double most_microseconds = 31 * 86400e6;

std::int64_t nanoseconds_in(const trace_json& event, const char* key) {
    const auto microseconds = event.at(key).get<double>();
    if (microseconds < 0 || microseconds > most_microseconds)
        refuse("its '{}' is {} microseconds, but must be from 0 to a month", key, microseconds);
    return std::llround(microseconds * 1000);
}

std::uint64_t count_in(const trace_json& object, const char* key) {
    if (!object.at(key).is_number_unsigned()) refuse("its '{}' is not a whole number from 0 up", key);
    return object[key].get<std::uint64_t>();
}

void take_event(const trace_json& event, recording& into) {
    const auto phase = event.at("ph").get<std::string>();
    if (phase == "M" && event.at("name") == "process_name")
        into.process_names[count_in(event, "pid")] = event.at("args").at("name").get<std::string>();
    if (phase != "X") return;
    const trace_json& details = event.at("args");
    const std::int64_t start = nanoseconds_in(event, "ts");
    into.events.push_back(
        {.name = event.at("name").get<std::string>(),
         .kind = event.at("cat").get<std::string>(),
         .time = {start, start + nanoseconds_in(event, "dur")},
         .process = count_in(event, "pid"),
         .thread = count_in(event, "tid"),
         .worker = details.contains("worker") ? std::optional(count_in(details, "worker")) : std::nullopt,
         .bytes = details.contains("bytes") ? count_in(details, "bytes") : 0,
         .is_timed_by_host = details.value("clock", "") == "host",
         .has_outcome = details.contains("outcome")});
}

[[noreturn]] void refuse_foreign(std::string_view reason) {
    refuse("this is not a trace from yoke: {}; make one with YOKE_TRACE or 'yoke run --trace'", reason);
}

[[noreturn]] void refuse_unparsed(const std::string& text, std::size_t byte) {
    constexpr std::string_view opening = R"({"otherData":{"producer":"yoke")";
    const bool is_ours =
        opening.starts_with(text) || text.substr(0, 256).find("\"yoke\"") != std::string::npos;
    if (!is_ours) refuse_foreign(fmt::format("it is not JSON at byte {}", byte));
    if (byte <= text.size()) refuse("the trace is damaged at byte {} of {}", byte, text.size());
    refuse("the trace is cut off after {} bytes: its program crashed or is still running, or it was copied "
           "in part",
           text.size());
}

} // namespace

recording parse_recording(const std::string& text) {
    if (text.empty()) refuse_foreign("it is empty");
    recording found;
    std::optional<std::string> first_fault; // which counts only if the file turns out to be ours
    bool is_in_events = false;
    std::size_t index = 0;
    // Each event is taken out as it is read, since its JSON would need twenty times the room.
    const auto take = [&](int depth, trace_json::parse_event_t step, const trace_json& parsed) {
        if (depth == 1 && step == trace_json::parse_event_t::key) is_in_events = parsed == "traceEvents";
        if (depth != 2 || step != trace_json::parse_event_t::object_end || !is_in_events) return true;
        try {
            if (!first_fault) take_event(parsed, found);
        } catch (const std::exception& fault) {
            const std::string_view said =
                fault.what(); // the library's messages begin with a code in brackets
            first_fault = fmt::format("event {}: {}", index,
                                      said.substr(said.starts_with('[') ? said.find(' ') + 1 : 0));
        }
        ++index;
        return false;
    };
    trace_json rest;
    try {
        rest = trace_json::parse(text, take);
    } catch (const trace_json::parse_error& fault) {
        refuse_unparsed(text, fault.byte);
    } catch (const trace_json::out_of_range&) {
        refuse("the trace is damaged: it has a number that no double can hold");
    }
    if (!rest.contains("otherData") || !rest["otherData"].is_object() ||
        rest["otherData"]["producer"] != "yoke")
        refuse_foreign(index > 0 ? "another program wrote it, and Perfetto may open it"
                                 : "it is some other JSON");
    if (rest["otherData"]["format"] != 1)
        refuse("the trace is not in format 1; read it with the yoke that wrote it");
    if (!rest["traceEvents"].is_array() || !rest["traceEvents"].empty())
        refuse("the trace is damaged: 'traceEvents' is not a list of objects");
    if (first_fault) refuse("the trace is damaged at {}", *first_fault);
    std::ranges::stable_sort(found.events, {}, [](const traced_event& each) { return each.time.start; });
    return found;
}

std::string recording::name_of_process(std::uint64_t process) const {
    const auto found = process_names.find(process);
    return found != process_names.end() ? on_one_line(found->second) : fmt::format("process {}", process);
}

time_span recording::extent() const {
    time_span all = events.empty() ? time_span{} : events.front().time;
    for (const traced_event& each : events) all.end = std::max(all.end, each.time.end);
    return all;
}

std::string duration_text(std::int64_t nanoseconds) {
    if (nanoseconds == 0) return "0";
    auto value = static_cast<double>(nanoseconds);
    for (const char* const unit : {"ns", "us", "ms"}) {
        if (value < 999.5) return fmt::format("{:.3g} {}", value, unit);
        value /= 1000;
    }
    return value < 999.5 ? fmt::format("{:.3g} s", value) : fmt::format("{:.0f} s", value);
}

std::string on_one_line(std::string name) {
    std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' ' || letter == 127; }, ' ');
    return name;
}

} // namespace yoke::cli
