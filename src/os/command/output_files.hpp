#pragma once

#include "os/output_target.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::cli {

using detail::output_target;

/// Refuses a `path` at which no file can be written, and leaves nothing behind.
output_target check_output(const std::string& path);

/// A copy of a descriptor that lasts as long as the process, and so still leads to its stream once text is
/// diverted.
int lasting_copy(int descriptor);

/// If one of `outputs` goes to standard output, sends what is printed there to standard error; and the other
/// way round.
void divert_text_from(const std::vector<output_target>& outputs);

struct output_file {
    output_target target;
    std::string preamble;
    std::string_view data;
};

/// Makes all the files appear whole, and then prints `report` on standard output. If it throws `error`, or a
/// signal such as Ctrl-C ends the process meanwhile, none has appeared and older files are as they were.
void write_all_or_none(const std::vector<output_file>& files, std::string_view report = {});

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

    /// Writes the streams, puts all drafts in their places, and prints `report`; or leaves the older files.
    void publish(std::string_view report);

private:
    class draft;

    const std::vector<output_file>& files_;
    std::vector<std::unique_ptr<draft>> drafts_;
};

/// Writes the bytes of `slice` into another process's draft of its target, from `offset` on.
void write_into_draft(const std::string& draft, std::size_t offset, const output_file& slice);

} // namespace yoke::cli
