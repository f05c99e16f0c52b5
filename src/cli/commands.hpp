#pragma once

#include "cli/source_flags.hpp"

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace yoke::cli {

// Each call holds its flags as they were typed.

struct run_call {
    std::string file;
    std::optional<std::string> kernel;
    std::optional<std::string> global;
    std::optional<std::string> local;
    bool round_up = false;
    source_flags source;
    std::map<std::string, std::vector<std::string>> by_flag; ///< Such as "--in" to {"x=a.npy", "y=b.npy"}.
    std::optional<std::string> devices;
    std::optional<std::string> weights;
    bool verify = false;
    bool explain = false;
    bool mpi = false;
    std::optional<std::string> trace;
    bool json = false;
};

struct exec_call {
    std::vector<std::string> program; ///< Its name and its arguments.
    std::optional<std::string> devices;
    std::optional<std::string> weights;
    std::optional<std::string> trace;
    std::optional<std::string> report;
};

struct devices_call {
    std::optional<std::string> devices;
    bool verbose = false;
    std::vector<std::string> queries;
    bool measure = false;
    bool json = false;
};

struct build_call {
    std::vector<std::string> files;
    source_flags source;
    bool compile_only = false;
    std::optional<std::string> save;
    std::optional<std::string> devices;
    bool json = false;
};

struct doctor_call {
    std::string timeout = "60";
    bool json = false;
};

struct trace_call {
    std::string file;
    std::optional<std::string> svg;
    std::optional<std::string> table;
};

struct cache_call {
    std::string action = "show";
    bool json = false;
};

struct tune_call {
    std::optional<std::string> devices;
    std::vector<std::string> only;
    std::optional<std::string> seconds;
    std::optional<std::string> elements;
    bool show = false;
    bool forget = false;
    bool json = false;
};

/// For --help and --version.
struct text_call {
    std::string text;
};

using call = std::variant<text_call, run_call, exec_call, devices_call, build_call, doctor_call, trace_call,
                          cache_call, tune_call>;

/// Throws `argument_error` for an unknown or missing flag.
call parse_command_line(int count, const char* const* words);

enum class exit_status { done = 0, job_failed = 1, call_is_wrong = 2 };

/// For a command that has a report even when it fails.
struct outcome {
    std::string text;
    exit_status status = exit_status::done;
};

// Each of these does what the call asks, and returns the text for standard output. One that writes files has
// printed its report with them, so that they are taken back if that fails.

std::string perform(const run_call& run);
[[noreturn]] std::string perform(const exec_call& exec); ///< The process ends as the program does.
std::string perform(const devices_call& devices);
outcome perform(const build_call& build);
outcome perform(const doctor_call& doctor);
std::string perform(const trace_call& trace);
std::string perform(const cache_call& cache);
outcome perform(const tune_call& tune);
inline std::string perform(const text_call& help) {
    return help.text;
}

} // namespace yoke::cli
