#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace yoke::cli {

/// Where an output goes.
struct output_target {
    std::string path;       ///< Absolute and with links followed, unless it is a stream.
    bool is_stream = false; ///< A pipe or a device such as /dev/null, which is written to but never replaced.
};

/// Checks that a file can be written at `path`, and leaves nothing behind. Refuses a file that is one of
/// `inputs` under any name.
output_target check_output(const std::string& path, const std::vector<std::string>& inputs);

struct output_file {
    output_target target;
    std::string preamble;
    std::string_view data;
};

/// Makes all the files appear whole. If it throws `error`, or a signal such as Ctrl-C ends the process
/// meanwhile, none has appeared and older files of those names are as they were.
void write_all_or_none(const std::vector<output_file>& files);

} // namespace yoke::cli
