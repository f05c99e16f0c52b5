#include "cli/output_names.hpp"

#include "cli/refuse.hpp"
#include "yoke/trace/process_trace.hpp"

namespace yoke::cli {

output_target output_names::add(const std::string& subject, const std::string& path) {
    output_target target = concerning(subject, [&] { return check_output(path); });
    require_own_file(subject, target);
    outputs_[subject] = target;
    if (target.descriptor >= 0) target.descriptor = lasting_copy(target.descriptor);
    return target;
}

void output_names::add_process_trace() {
    const std::optional<std::string> path = detail::process_trace_path();
    if (!path) return;
    output_target target;
    try {
        target = detail::output_target_at(*path);
    } catch (const argument_error&) {
        return; // The library warns of it, and runs the job all the same.
    }
    const std::string subject = "YOKE_TRACE=" + *path;
    require_own_file(subject, target);
    outputs_[subject] = target;
    detail::read_trace_switch();
}

void output_names::divert_text() const {
    std::vector<output_target> targets;
    targets.reserve(outputs_.size());
    for (const auto& [subject, target] : outputs_) targets.push_back(target);
    divert_text_from(targets);
}

void output_names::require_own_file(const std::string& subject, const output_target& target) const {
    for (const std::string& input : inputs_)
        if (detail::name_one_file(target.path, input))
            refuse("{}: that is the input {}, and inputs are never changed; name another file", subject,
                   input);
    for (const auto& [other_subject, other] : outputs_)
        if (!(target.is_stream && other.is_stream) && detail::name_one_file(target.path, other.path))
            refuse("{}: {} names the same file; give each its own", subject, other_subject);
}

} // namespace yoke::cli
