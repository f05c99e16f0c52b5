#include "cli/held_trace.hpp"

#include "cli/files/input_file.hpp"

#include <cstdio>
#include <filesystem>

namespace yoke::cli {

output_file held_trace::file() const {
    return {target_, read_bytes(path()), {}};
}

void held_trace::leave_after_failure() const noexcept {
    try {
        if (std::error_code absent; !target_.is_stream && std::filesystem::exists(target_.path, absent))
            return;
        const output_file trace = file();
        if (!trace.preamble.empty()) write_all_or_none({trace});
    } catch (const std::exception& second) {
        std::fprintf(stderr, "yoke: %s\n", second.what());
    }
}

} // namespace yoke::cli
