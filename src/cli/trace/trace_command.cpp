#include "cli/commands.hpp"
#include "cli/files/input_file.hpp"
#include "cli/output_names.hpp"
#include "cli/refuse.hpp"
#include "cli/trace/reports.hpp"

namespace yoke::cli {

std::string perform(const trace_call& trace) {
    const recording traced = concerning(trace.file, [&] { return parse_recording(read_bytes(trace.file)); });
    output_names names({trace.file});
    std::vector<output_file> files;
    const auto add = [&](const char* flag, const std::optional<std::string>& path, auto* make) {
        if (path) files.push_back({names.add(fmt::format("{} {}", flag, *path), *path), make(traced), {}});
    };
    add("--svg", trace.svg, timeline_svg);
    add("--table", trace.table, four_column_table);
    names.divert_text();
    write_all_or_none(files, summary_text(traced));
    return {};
}

} // namespace yoke::cli
