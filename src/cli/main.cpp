#include "cli/commands.hpp"
#include "yoke/base/error.hpp"
#include "yoke/discover/device_listing.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace {

using yoke::cli::exit_status;
using enum exit_status;

int complain(exit_status status, const std::exception& failure) {
    std::fprintf(stderr, "yoke: %s\n", failure.what());
    return static_cast<int>(status);
}

int run_command(int count, const char* const* words) {
    try {
        const auto [text, status] =
            std::visit([](const auto& call) { return yoke::cli::outcome{perform(call)}; },
                       yoke::cli::parse_command_line(count, words));
        if (std::fputs(text.c_str(), stdout) == EOF || std::fflush(stdout) != 0)
            throw yoke::error(std::string("cannot write to standard output: ") + std::strerror(errno));
        return static_cast<int>(status);
    } catch (const yoke::argument_error& failure) {
        return complain(call_is_wrong, failure);
    } catch (const yoke::no_device& failure) {
        // If the machine has devices, the call asked for the wrong ones.
        return complain(yoke::list_devices().devices.empty() ? job_failed : call_is_wrong, failure);
    }
}

} // namespace

int main(int count, char** words) {
    try {
        return run_command(count, words);
    } catch (const std::exception& failure) {
        return complain(job_failed, failure);
    }
}
