#include "cli/doctor/probe.hpp"

#include "os/command/process.hpp"

#include <fmt/core.h>

namespace yoke::cli {

void probe_channel::report(const finding& result) const {
    pipe_.send({"finding", std::to_string(static_cast<int>(result.status)), result.check, result.subject,
                result.detail, result.fix});
}

probe_result run_probe(std::chrono::seconds patience,
                       const std::function<void(const probe_channel&)>& probe) {
    const child_result child = run_child(patience, [&](parent_pipe pipe) {
        unset_variable(
            "YOKE_TRACE"); // a child ends without exit handlers, and would leave its trace as a draft
        probe(probe_channel(pipe));
    });
    probe_result result{.last_words = child.last_line};
    std::string step = "starting";
    for (const std::vector<std::string>& fields : child.messages) {
        const std::string& kind = fields.front();
        if (kind == "step") step = fields.at(1);
        if (kind == "fact") result.facts.push_back(fields.at(1));
        if (kind == "finding")
            result.findings.push_back({static_cast<check_status>(std::stoi(fields.at(1))), fields.at(2),
                                       fields.at(3), fields.at(4), fields.at(5)});
    }
    if (!child.death.empty()) result.death = fmt::format("{} while {}", child.death, step);
    if (!child.thrown.empty()) result.death = fmt::format("failed while {}: {}", step, child.thrown);
    return result;
}

} // namespace yoke::cli
