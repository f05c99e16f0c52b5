#include "cli/ending.hpp"

#include "yoke/base/error.hpp"
#include "yoke/discover/device_listing.hpp"
#include "yoke/trace/process_trace.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace yoke::cli {

void print_result(const std::string& text) {
    if (std::fputs(text.c_str(), stdout) == EOF || std::fflush(stdout) != 0)
        throw error(std::string("cannot write to standard output: ") + std::strerror(errno));
}

void print_failure(const std::exception& failure) {
    std::fprintf(stderr, "yoke: %s\n", failure.what());
}

exit_status status_after(const std::exception& failure) noexcept {
    if (dynamic_cast<const argument_error*>(&failure) != nullptr) return exit_status::call_is_wrong;
    if (dynamic_cast<const no_device*>(&failure) == nullptr) return exit_status::job_failed;
    try {
        // If the machine has devices, the call asked for the wrong ones.
        return list_devices().devices.empty() ? exit_status::job_failed : exit_status::call_is_wrong;
    } catch (const std::exception&) {
        return exit_status::job_failed;
    }
}

int ending_with(exit_status status) noexcept {
    if (status != exit_status::done) detail::keep_older_traces();
    return static_cast<int>(status);
}

void leaving_trace_of_failure(const std::optional<held_trace>& trace, const std::function<void()>& job) {
    try {
        job();
    } catch (const std::exception& failure) {
        if (trace && status_after(failure) == exit_status::job_failed) trace->leave_after_failure();
        throw;
    }
}

} // namespace yoke::cli
