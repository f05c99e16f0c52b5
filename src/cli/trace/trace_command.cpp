#include "cli/commands.hpp"
#include "cli/files/input_file.hpp"
#include "cli/refuse.hpp"
#include "cli/system/output_files.hpp"
#include "cli/trace/reports.hpp"

namespace yoke::cli {

std::string perform(const trace_call& trace) {
    const recording traced = concerning(trace.file, [&] { return parse_recording(read_bytes(trace.file)); });
    std::vector<output_file> files;
    const auto add = [&](const char* flag, const std::optional<std::string>& path, auto* make) {
        if (!path) return;
        const std::string subject = fmt::format("{} {}", flag, *path);
        const output_target target = concerning(subject, [&] { return check_output(*path, {trace.file}); });
        if (!files.empty() && !target.is_stream && files.front().target.path == target.path)
            refuse("{}: --svg names the same file; give each its own", subject);
        files.push_back({target, make(traced), {}});
    };
    add("--svg", trace.svg, timeline_svg);
    add("--table", trace.table, four_column_table);
    write_all_or_none(files);
    return summary_text(traced);
}

} // namespace yoke::cli
