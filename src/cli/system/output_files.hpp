#pragma once

#include <memory>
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

/// The two steps of `write_all_or_none`, between which other processes may add to the files. The caller holds
/// signals during each.
class output_drafts {
public:
    /// Writes each file that is no stream under a hidden name, which goes with this object. It refers to
    /// `files`.
    explicit output_drafts(const std::vector<output_file>& files);
    output_drafts(const output_drafts&) = delete;
    output_drafts& operator=(const output_drafts&) = delete;
    ~output_drafts();

    /// Those names, in the order of the files.
    std::vector<std::string> paths() const;

    /// Writes the streams, and puts all drafts in their places or none.
    void publish();

private:
    class draft;

    const std::vector<output_file>& files_;
    std::vector<std::unique_ptr<draft>> drafts_;
};

/// Writes the bytes of `slice` into another process's draft of its target, from `offset` on.
void write_into_draft(const std::string& draft, std::size_t offset, const output_file& slice);

} // namespace yoke::cli
