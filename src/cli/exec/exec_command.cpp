#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/ending.hpp"
#include "cli/exec/platform_library.hpp"
#include "cli/files/input_file.hpp"
#include "cli/output_names.hpp"
#include "cli/refuse.hpp"
#include "cli/run/numbers.hpp"
#include "os/command/child_process.hpp"
#include "os/command/process.hpp"
#include "os/command/user_program.hpp"
#include "os/files.hpp"

#include <yoke/team/team.hpp>

#include <nlohmann/json.hpp>

#include <sstream>

namespace yoke::cli {
namespace {

/// The loader's drivers, with colons between. Empty under another `yoke exec`, which has passed them on.
std::string real_drivers() {
    std::string libraries;
    for (const driver_entry& entry : inspect_loader().entries)
        if (!entry.library.empty() && !is_own_platform(entry))
            libraries.append(libraries.empty() ? "" : ":").append(detail::without_blanks(entry.library));
    return libraries;
}

/// This command has loaded the system's libstdc++, so a driver that needs a newer one cannot load here. It
/// may in the program.
bool loads_only_elsewhere(const driver_entry& entry) {
    try {
        if (!entry.library.empty() && !is_own_platform(entry))
            load_library(std::string(detail::without_blanks(entry.library)));
        return false;
    } catch (const error& failure) {
        return std::string_view(failure.what()).find("libstdc++.so.6: version") != std::string_view::npos;
    }
}

/// The program would only find no device. Drivers are loaded in a child, as this process is about to fork.
void check_team(const exec_call& exec, const std::vector<double>& weights) {
    const child_result checked = run_child(std::chrono::seconds(60), [&](parent_pipe /*unused*/) {
        unset_variable("YOKE_TRACE");
        if (std::ranges::any_of(inspect_loader().entries, loads_only_elsewhere))
            return; // the platform checks
        const team workers = exec.devices ? team::matching(*exec.devices) : team::all();
        if (exec.weights)
            concerning("--weights " + *exec.weights, [&] { return workers.with_weights(weights); });
    });
    if (!checked.thrown.empty()) refuse("{}", checked.thrown);
}

void choose_team(const exec_call& exec) {
    const std::string drivers = real_drivers();
    if (drivers.empty() && std::getenv("YOKE_DRIVERS") == nullptr)
        throw error("no OpenCL driver is installed; 'yoke doctor' says what to do");
    std::vector<double> weights;
    if (exec.weights)
        weights = concerning("--weights " + *exec.weights, [&] { return parse_reals(*exec.weights); });
    if (!drivers.empty() && (exec.devices || exec.weights)) check_team(exec, weights);
    if (!drivers.empty()) set_variable("YOKE_DRIVERS", drivers);
    if (exec.devices) set_variable("YOKE_DEVICES", *exec.devices);
    std::string numbers;
    for (const double weight : weights) numbers += fmt::format("{}{}", numbers.empty() ? "" : ",", weight);
    if (exec.weights) set_variable("YOKE_WEIGHTS", numbers);
}

void add_kernel_sums(nlohmann::ordered_json& sums, const nlohmann::ordered_json& more) {
    const auto add = [](nlohmann::ordered_json& to, const nlohmann::ordered_json& from, const char* key) {
        to[key] = to.at(key).get<std::uint64_t>() + from.at(key).get<std::uint64_t>();
    };
    add(sums, more, "launches");
    add(sums, more, "shared_launches");
    if (sums.at("not_split_because").is_null()) sums["not_split_because"] = more.at("not_split_because");
    nlohmann::ordered_json& workers = sums.at("workers");
    for (std::size_t i = 0; i < more.at("workers").size(); ++i) {
        if (i < workers.size())
            add(workers[i], more["workers"][i], "items");
        else
            workers.push_back(more["workers"][i]);
    }
}

/// Each process of the program has left one of the `lines`.
std::string joined_report(const std::string& lines) {
    auto kernels = nlohmann::ordered_json::array();
    std::istringstream stream(lines);
    for (std::string line; std::getline(stream, line) && !stream.eof();) {
        const auto process = nlohmann::ordered_json::parse(line);
        for (const auto& each : process.at("kernels")) {
            const auto known = std::find_if(kernels.begin(), kernels.end(), [&](const auto& other) {
                return other.at("name") == each.at("name");
            });
            known != kernels.end() ? add_kernel_sums(*known, each) : kernels.push_back(each);
        }
    }
    return nlohmann::ordered_json{{"kernels", kernels}}.dump(2) + '\n';
}

} // namespace

std::string perform(const exec_call& exec) {
    const std::optional<std::string> library = platform_library();
    if (!library)
        throw error(
            "libyoke-platform.so is neither beside this command nor with its library; install yoke again");
    output_names outputs({exec.program.front()});
    std::optional<output_target> report;
    if (exec.report) report = outputs.add("--report " + *exec.report, *exec.report);
    const std::string trace = exec.trace ? outputs.add("--trace " + *exec.trace, *exec.trace).path : "";
    choose_team(exec);
    if (exec.trace) set_variable("YOKE_TRACE", trace);
    restrict_loader_to(*library);
    if (!report) become_program(exec.program);

    const detail::nameless_file lines(detail::nameless_file::medium::memory, "the report");
    set_variable("YOKE_REPORT", shared_path_of(lines.descriptor()));
    const int status = wait_for_program(exec.program);
    try {
        write_all_or_none({{*report, joined_report(read_bytes(lines.path())), {}}});
    } catch (const std::exception& failure) {
        if (status == 0) throw;
        print_failure(failure);
    }
    end_like(status);
}

} // namespace yoke::cli
