/// The only file that includes CLI11, which is slow to compile.
#include "cli/commands.hpp"
#include "cli/refuse.hpp"
#include "yoke/base/version.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace yoke::cli {
namespace {

constexpr const char* example =
    R"(Example: for kernel void scale(global const float* x, global float* y, float a),

  yoke run scale.cl --global 1000000 --in x=x.npy --out y=y.npy --arg a=2.5 --split x --split y

Exit status: 0 done, 1 the job failed, 2 the call or its input is wrong.)";

CLI::Option* add_text(CLI::App& command, const char* flag, const char* form, const char* help,
                      std::optional<std::string>& text) {
    const auto keep = [&text](const std::string& value) { text = value; };
    return command.add_option_function<std::string>(flag, keep, help)->type_name(form);
}

/// A flag that takes one value each time that it is given.
CLI::Option* add_list(CLI::App& command, const char* flag, const char* form, const char* help,
                      std::vector<std::string>& values) {
    return command.add_option(flag, values, help)->allow_extra_args(false)->option_text(form);
}

void add_json(CLI::App& command, bool& json) {
    command.add_flag("--json", json, "Print one JSON object");
}

void add_selector(CLI::App& command, std::optional<std::string>& selector) {
    add_text(command, "--devices", "SELECTOR",
             "Such as gpu+fp64,cpu,!llvmpipe (default: YOKE_DEVICES, else all)", selector);
}

void add_parameter_flags(CLI::App& command, run_call& run) {
    const char* group = "Arguments, by the kernel's parameter names";
    const auto add = [&](const char* flag, const char* form, const char* help) {
        add_list(command, flag, form, help, run.by_flag[flag])->group(group);
    };
    add("--arg", "NAME=V[,V...]", "A scalar or vector, passed by value");
    add("--in", "NAME=A.npy", "An array or a PNG picture to read");
    add("--out", "NAME=B.npy", "One to write (.npy, .png); starts as its --in, else as zeros");
    add("--shape", "NAME=ROWS[,COLS...]", "Of an --out with no --in (default: the grid's, reversed)");
    add("--local-mem", "NAME=BYTES", "Local memory for each work-group");
    group = "Declarations; an output needs one for the launch to be split";
    add("--split", "NAME[=ROW]", "ROW elements per last grid index, else one per work-item");
    add("--split-by-group", "NAME=ROWS[,ROW]", "ROWS rows of ROW elements per work-group; needs --local");
    add("--halo", "NAME=BEFORE[,AFTER]", "That many more rows of a split input");
    add("--accumulate", "NAME", "Devices add to private copies, which are then summed");
}

CLI::App* add_run(CLI::App& app, run_call& run) {
    CLI::App& command = *app.add_subcommand("run", "Run a kernel on all devices at once");
    command.add_option("FILE", run.file, "OpenCL C source")->required()->type_name("");
    add_text(command, "--kernel", "NAME", "Needed if the file has several", run.kernel);
    command.add_option("--global", run.global, "The work-items")->required()->type_name("X[,Y[,Z]]");
    add_text(command, "--local", "X[,Y[,Z]]", "The work-group size (default: chosen to fit)", run.local);
    command.add_flag("--round-up", run.round_up, "Round the grid up to whole work-groups");
    add_list(command, "-D", "NAME[=V]", "Define a macro", run.defines);
    add_list(command, "-I", "DIR", "Look for included files there too", run.include_folders);
    add_parameter_flags(command, run);
    add_selector(command, run.devices);
    add_text(command, "--weights", "W,W,...", "Fixed shares, one for each device", run.weights);
    command.add_flag("--verify", run.verify, "First check that a split run equals a whole one");
    add_json(command, run.json);
    return &command;
}

} // namespace

call parse_command_line(int count, const char* const* words) {
    CLI::App app("Runs one OpenCL kernel on every device of the machine at once.", "yoke");
    app.set_version_flag("--version", fmt::format("yoke {}", version()));
    app.get_formatter()->column_width(38);
    app.require_subcommand(0, 1);

    run_call run;
    CLI::App* run_command = add_run(app, run)->footer(example);

    devices_call devices;
    CLI::App* devices_command = app.add_subcommand("devices", "List the devices, best first");
    add_selector(*devices_command, devices.devices);
    add_json(*devices_command, devices.json);

    cache_call cache;
    CLI::App* cache_command = app.add_subcommand("cache", "Show or clear the disk cache");
    cache_command->add_option("ACTION", cache.action, "show (the default) or clear")->type_name("");
    add_json(*cache_command, cache.json);

    app.footer(example); // last, or every command would inherit it
    try {
        app.parse(count, words);
    } catch (const CLI::CallForVersion& request) {
        return text_call{fmt::format("{}\n", request.what())};
    } catch (const CLI::CallForHelp&) {
        return text_call{app.help()};
    } catch (const CLI::ParseError& mistake) {
        const std::vector<CLI::App*> named = app.get_subcommands();
        refuse("{}; see 'yoke {}--help'", mistake.what(),
               named.empty() ? "" : named.front()->get_name() + " ");
    }
    if (run_command->parsed()) return run;
    if (devices_command->parsed()) return devices;
    if (cache_command->parsed()) return cache;
    refuse("name a command: run, devices or cache; see 'yoke --help'");
}

} // namespace yoke::cli
