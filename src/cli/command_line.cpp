/// The only file that includes CLI11, which is slow to compile.
#include "cli/commands.hpp"
#include "cli/refuse.hpp"
#include "yoke/base/version.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace yoke::cli {
namespace {

constexpr const char* run_example =
    R"(Example: for kernel void scale(global const float* x, global float* y, float a),

  yoke run scale.cl --global 1000000 --in x=x.npy --out y=y.npy --arg a=2.5

Example: for kernel void blur(read_only image2d_t from, write_only image2d_t to),

  yoke run blur.cl --in from=a.png --out to=b.png

Exit status: 0 done, 1 the job failed, 2 the call or its input is wrong.)";

constexpr const char* exec_example =
    R"(Example: see which of a program's kernels were shared, and why others were not.
  yoke exec --report report.json -- ./my_program its arguments

Exit status: the program's, or 2 if the call is wrong.)";

constexpr const char* devices_example = R"(Example: the memory of each GPU, and how fast data reaches it.

  yoke devices --devices gpu --query global_mem_size --measure)";

constexpr const char* build_example = R"(Example: in CI, fail on any warning from any device's compiler.

  yoke build blur.cl -D RADIUS=3 --options=-Werror

Example: compile a library once, and link it later.

  yoke build maths.cl --compile-only --save parts
  yoke build blur.cl parts/maths.clo --save binaries

Exit status: 0 built for every device, 1 not, 2 the call or its input is wrong.)";

constexpr const char* doctor_example = R"(Example: make a report to send with a question.

  yoke doctor --json > report.json

Exit status: 0 no check failed, 1 some did, 2 the call is wrong.)";

constexpr const char* trace_example = R"(Example: record a program that uses yoke, and draw what it did.

  YOKE_TRACE=job.json ./my_program
  yoke trace job.json --svg job.svg)";

constexpr const char* cache_example = R"(Example: make the next run compile, measure and self-test afresh.

  yoke cache clear)";

constexpr const char* tune_example = R"(Example: spend about a minute on the sorts of the best device.

  yoke tune --devices best --only sort,pairs --seconds 60

Exit status: 0 done, 1 even the built-in numbers failed, 2 the call is wrong.)";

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

void add_source_flags(CLI::App& command, source_flags& source) {
    add_list(command, "-D", "NAME[=V]", "Define a macro", source.defines);
    add_list(command, "-I", "DIR", "Look for included files there too", source.include_folders);
    add_list(command, "--options", "WORDS", "For the compiler, such as -cl-std=CL2.0", source.options);
}

void add_parameter_flags(CLI::App& command, run_call& run) {
    const char* group = "Arguments, by the kernel's parameter names";
    const auto add = [&](const char* flag, const char* form, const char* help) {
        add_list(command, flag, form, help, run.by_flag[flag])->group(group);
    };
    add("--arg", "NAME=V[,V...]", "A scalar, a vector, or a sampler such as linear,clamp");
    add("--in", "NAME=A.npy", "An array (also A.npz or A.npz:ARRAY) or a PNG picture to read");
    add("--convert", "NAME", "Convert that --in to the kernel's type, if its values fit");
    add("--out", "NAME=B.npy", "One to write (.npy, .png); starts as its --in, else as zeros");
    add("--shape", "NAME=ROWS[,COLS...]", "Of an --out with no --in (default: the grid's, reversed)");
    add("--bits", "NAME=8|16", "Of a sample, in a picture from floats or an image");
    add("--pixels", "NAME=float|int|uint", "What an image holds, if the kernel leaves that open");
    add("--null", "NAME", "A null pointer, for a buffer that the kernel tests");
    add("--local-mem", "NAME=BYTES", "Local memory for each work-group");
    group = "Declarations, for a kernel that yoke cannot see through";
    add("--unchecked", "NAME", "Take your word for the declarations of that argument");
    add("--split", "NAME[=ROW]", "ROW elements per last grid index, else one per work-item");
    add("--split-by-group", "NAME=ROWS[,ROW]", "ROWS rows of ROW elements per work-group; needs --local");
    add("--halo", "NAME=BEFORE[,AFTER]", "That many more rows of a split input");
    add("--accumulate", "NAME", "Devices add to private copies, which are then summed");
    add("--overwrite", "NAME", "The kernel writes all of that --out, so it needs no zeros");
}

CLI::App* add_run(CLI::App& app, run_call& run) {
    CLI::App& command = *app.add_subcommand("run", "Run a kernel on all devices at once");
    command.add_option("FILE", run.file, "OpenCL C source")->required()->type_name("");
    add_text(command, "--kernel", "NAME", "Needed if the file has several", run.kernel);
    add_text(command, "--global", "X[,Y[,Z]]",
             "The work-items, or an array's NAME (default: an input's shape)", run.global);
    add_text(command, "--local", "X[,Y[,Z]]", "The work-group size (default: chosen to fit)", run.local);
    command.add_flag("--round-up", run.round_up, "Round the grid up to whole work-groups");
    add_source_flags(command, run.source);
    add_parameter_flags(command, run);
    add_selector(command, run.devices);
    add_text(command, "--weights", "W,W,...", "Fixed shares, one for each device", run.weights);
    command.add_flag("--explain", run.explain, "Only show what the kernel touches, and whether it splits");
    command.add_flag("--verify", run.verify, "First test --unchecked: a split run must equal a whole one");
    command.add_flag("--mpi", run.mpi, "Share the job among the ranks that mpirun starts");
    add_text(command, "--trace", "FILE", "Record the run, for Perfetto or 'yoke trace'", run.trace);
    add_json(command, run.json);
    return command.footer(run_example);
}

CLI::App* add_exec(CLI::App& app, exec_call& exec) {
    CLI::App& command = *app.add_subcommand("exec", "Show an OpenCL program all devices as one");
    command.add_option("PROGRAM", exec.program, "With its arguments, after --")->type_name("");
    add_selector(command, exec.devices);
    add_text(command, "--weights", "W,W,...", "Fixed shares, one for each device", exec.weights);
    add_text(command, "--trace", "FILE", "Record the run, for Perfetto or 'yoke trace'", exec.trace);
    add_text(command, "--report", "FILE", "Write who ran how much of each kernel, as JSON", exec.report);
    return command.footer(exec_example);
}

CLI::App* add_devices(CLI::App& app, devices_call& devices) {
    CLI::App& command = *app.add_subcommand("devices", "List the devices, best first");
    add_selector(command, devices.devices);
    command.add_flag("--verbose", devices.verbose, "Show every property, and what it means");
    add_list(command, "--query", "NAME", "Show that property, or all that have NAME in theirs",
             devices.queries);
    command.add_flag("--measure", devices.measure, "Measure bandwidth and latency");
    add_json(command, devices.json);
    return command.footer(devices_example);
}

CLI::App* add_build(CLI::App& app, build_call& build) {
    CLI::App& command = *app.add_subcommand("build", "Compile for each device, and describe the kernels");
    command.add_option("FILE", build.files, "OpenCL C sources and .clo parts, to be linked")
        ->required()
        ->type_name("");
    add_source_flags(command, build.source);
    command.add_flag("--compile-only", build.compile_only, "Do not link; --save then writes .clo parts");
    add_text(command, "--save", "DIR", "Write each device's binary there", build.save);
    add_selector(command, build.devices);
    add_json(command, build.json);
    return command.footer(build_example);
}

CLI::App* add_doctor(CLI::App& app, doctor_call& doctor) {
    CLI::App& command = *app.add_subcommand("doctor", "Find out why a device is missing, or wrong");
    command.add_option("--timeout", doctor.timeout, "How long a driver may be silent (default: 60)")
        ->type_name("SECONDS");
    add_json(command, doctor.json);
    return command.footer(doctor_example);
}

CLI::App* add_trace(CLI::App& app, trace_call& trace) {
    CLI::App& command = *app.add_subcommand("trace", "Sum up a trace: what ran where, and for how long");
    command.add_option("FILE", trace.file, "From YOKE_TRACE or run --trace")->required()->type_name("");
    add_text(command, "--svg", "OUT", "Draw a timeline", trace.svg);
    add_text(command, "--table", "OUT", "Write cf4ocl's table: queue, start, end, name", trace.table);
    return command.footer(trace_example);
}

CLI::App* add_cache(CLI::App& app, cache_call& cache) {
    CLI::App& command = *app.add_subcommand("cache", "Show or clear the disk cache");
    command.add_option("ACTION", cache.action, "show (the default) or clear")->type_name("");
    add_json(command, cache.json);
    return command.footer(cache_example);
}

CLI::App* add_tune(CLI::App& app, tune_call& tune) {
    CLI::App& command =
        *app.add_subcommand("tune", "Measure and keep the fastest numbers for the algorithms");
    add_selector(command, tune.devices);
    add_list(command, "--only", "NAME[,NAME...]", "Such as sort or scan; a wrong name lists them all",
             tune.only)
        ->delimiter(',');
    add_text(command, "--seconds", "N", "The time limit (default: 180 for each kind of device)",
             tune.seconds);
    add_text(command, "--elements", "N", "The larger of the two sizes (default: to suit the device)",
             tune.elements);
    command.add_flag("--show", tune.show, "Only show what is kept");
    command.add_flag("--forget", tune.forget, "Go back to the built-in numbers");
    add_json(command, tune.json);
    return command.footer(tune_example);
}

/// Adds a command, whose call is `chosen` if the command line names it.
template <class Call>
void offer(CLI::App& app, CLI::App* (*add)(CLI::App&, Call&), std::optional<call>& chosen) {
    const auto flags = std::make_shared<Call>();
    add(app, *flags)->callback([flags, &chosen] { chosen = *flags; });
}

} // namespace

call parse_command_line(int count, const char* const* words) {
    CLI::App app("Runs one OpenCL kernel on every device of the machine at once.", "yoke");
    app.set_version_flag("--version", fmt::format("yoke {}", version()));
    app.get_formatter()->column_width(38);
    app.require_subcommand(0, 1);

    std::optional<call> chosen;
    offer(app, add_run, chosen);
    offer(app, add_exec, chosen);
    offer(app, add_devices, chosen);
    offer(app, add_build, chosen);
    offer(app, add_doctor, chosen);
    offer(app, add_trace, chosen);
    offer(app, add_cache, chosen);
    offer(app, add_tune, chosen);
    app.footer(fmt::format("'yoke COMMAND --help' lists a command's flags.\n\n{}", run_example));
    // What follows "--" is a program's, and CLI11 would read lists and commands in it.
    const bool is_exec = count > 1 && std::string_view(words[1]) == "exec";
    const auto* const own_end =
        is_exec ? std::find(words, words + count, std::string_view("--")) : words + count;
    try {
        app.parse(static_cast<int>(own_end - words), words);
    } catch (const CLI::CallForVersion& request) {
        return text_call{fmt::format("{}\n", request.what())};
    } catch (const CLI::CallForHelp&) {
        return text_call{app.help()};
    } catch (const CLI::ParseError& mistake) {
        const std::vector<CLI::App*> named = app.get_subcommands();
        refuse("{}; see 'yoke {}--help'", mistake.what(),
               named.empty() ? "" : named.front()->get_name() + " ");
    }
    if (!chosen) refuse("name a command, such as run or devices; see 'yoke --help'");
    if (auto* const exec = std::get_if<exec_call>(&*chosen)) {
        if (own_end != words + count) exec->program.insert(exec->program.end(), own_end + 1, words + count);
        if (exec->program.empty()) refuse("name a program, as in 'yoke exec -- ./my_program'");
    }
    return *chosen;
}

} // namespace yoke::cli
