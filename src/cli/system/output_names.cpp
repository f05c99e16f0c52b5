#include "cli/system/output_names.hpp"

#include "cli/refuse.hpp"
#include "yoke/trace/process_trace.hpp"

#include <algorithm>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace yoke::cli {

output_target output_names::add(const std::string& subject, const std::string& path) {
    output_target target = concerning(subject, [&] { return check_output(path); });
    require_own_file(subject, target);
    outputs_[subject] = target;
    // A copy, which lasts as long as the process, still leads to the stream once text is diverted.
    if (target.descriptor >= 0)
        target.descriptor = fcntl(target.descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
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
    if (takes(STDOUT_FILENO))
        dup2(STDERR_FILENO, STDOUT_FILENO);
    else if (takes(STDERR_FILENO))
        dup2(STDOUT_FILENO, STDERR_FILENO);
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

bool output_names::takes(int descriptor) const {
    struct stat text{};
    if (fstat(descriptor, &text) != 0) return false;
    return std::ranges::any_of(outputs_, [&](const auto& named) {
        struct stat data{};
        // A device such as /dev/null may be named twice without anything getting mixed.
        return named.second.descriptor == descriptor ||
               (!S_ISCHR(text.st_mode) && stat(named.second.path.c_str(), &data) == 0 &&
                data.st_dev == text.st_dev && data.st_ino == text.st_ino);
    });
}

} // namespace yoke::cli
