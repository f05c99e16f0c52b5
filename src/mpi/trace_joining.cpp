#include "mpi/trace_joining.hpp"

#include "trace/trace_record.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace yoke::detail {
namespace {

/// Far more than a process has workers or threads, and small enough for viewers that keep ids in 32 bits.
constexpr std::uint64_t ids_per_rank = 100000;

} // namespace

std::string joined_trace_line(std::string_view line, int rank, double shift) {
    if (!line.starts_with(R"({"ph")")) return {};
    if (line.ends_with(',')) line.remove_suffix(1);
    auto event = nlohmann::ordered_json::parse(line);
    const bool is_host = event["pid"] == trace_row::host;
    const bool names_process = event["ph"] == "M" && event["name"] == "process_name";
    if (is_host && names_process) return {};

    const auto make_unique = [&](nlohmann::ordered_json& id) {
        id = id.get<std::uint64_t>() + ids_per_rank * static_cast<std::uint64_t>(rank);
    };
    make_unique(event[is_host ? "tid" : "pid"]);
    if (event["args"].contains("worker")) make_unique(event["args"]["worker"]);
    if (event["ph"] == "X")
        event["ts"] = std::max(0.0, std::round((event["ts"].get<double>() + shift) * 1e3) / 1e3);
    else if (is_host || names_process)
        event["args"]["name"] = fmt::format("rank {}: {}", rank, event["args"]["name"].get<std::string>());
    return ",\n" + event.dump();
}

} // namespace yoke::detail
