#pragma once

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
    std::string global;
    std::optional<std::string> local;
    bool round_up = false;
    std::vector<std::string> defines;
    std::vector<std::string> include_folders;
    std::map<std::string, std::vector<std::string>> by_flag; ///< Such as "--in" to {"x=a.npy", "y=b.npy"}.
    std::optional<std::string> devices;
    std::optional<std::string> weights;
    bool verify = false;
    bool json = false;
};

struct devices_call {
    std::optional<std::string> devices;
    bool json = false;
};

struct cache_call {
    std::string action = "show";
    bool json = false;
};

/// For --help and --version.
struct text_call {
    std::string text;
};

using call = std::variant<text_call, run_call, devices_call, cache_call>;

/// Throws `argument_error` for an unknown or missing flag.
call parse_command_line(int count, const char* const* words);

// Each of these does what the call asks, and returns the text for standard output.

std::string perform(const run_call& run);
std::string perform(const devices_call& devices);
std::string perform(const cache_call& cache);
inline std::string perform(const text_call& help) {
    return help.text;
}

} // namespace yoke::cli
