/// What the name of an output stands for. The library's traces and the command share these rules.
#pragma once

#include "yoke/base/export.hpp"

#include <string>

namespace yoke::detail {

struct output_target {
    std::string path; ///< Absolute and with links followed, unless it is a stream.

    /// A pipe, a device, or an open file under a name such as /dev/stdout. It is added to, never replaced.
    bool is_stream = false;
    int descriptor = -1; ///< This process's own, if the name stands for one.
};

/// Changes nothing. Throws `argument_error`, with only the reason, if nothing can be written at `path`.
YOKE_API output_target output_target_at(const std::string& path);

/// A new descriptor that adds to a stream. On failure it is -1, and `errno` says why.
YOKE_API int open_stream(const output_target& stream);

/// Whether two names lead to one file that keeps its bytes, as a pipe does not, or would once it is made.
YOKE_API bool name_one_file(const std::string& first, const std::string& second);

} // namespace yoke::detail
