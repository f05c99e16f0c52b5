#include "cli/system/held_trace.hpp"

#include "cli/files/input_file.hpp"
#include "yoke/base/error.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace yoke::cli {

held_trace::held_trace(output_target target)
    : target_(std::move(target)), descriptor_(memfd_create("trace", MFD_CLOEXEC)) {
    if (descriptor_ < 0) throw error(fmt::format("cannot begin the trace: {}", std::strerror(errno)));
}

held_trace::~held_trace() {
    close(descriptor_);
}

std::string held_trace::path() const {
    return fmt::format("/dev/fd/{}", descriptor_);
}

output_file held_trace::file() const {
    return {target_, read_bytes(path()), {}};
}

void held_trace::leave_after_failure() const noexcept {
    if (!target_.is_stream && access(target_.path.c_str(), F_OK) == 0) return;
    try {
        const output_file trace = file();
        if (!trace.preamble.empty()) write_all_or_none({trace});
    } catch (const std::exception& second) {
        std::fprintf(stderr, "yoke: %s\n", second.what());
    }
}

} // namespace yoke::cli
