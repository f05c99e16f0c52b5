#pragma once

#include "os/output_target.hpp"
#include "yoke/base/export.hpp"

#include <string>
#include <string_view>

namespace yoke::detail {

/// The file of a trace, which is written piece by piece. An older file of its name stays until `close`, while
/// this one grows beside it. It never replaces an input file, or another trace that is on.
class YOKE_API growing_file {
public:
    /// Throws `argument_error` if it cannot or must not be written.
    explicit growing_file(std::string name);
    growing_file(const growing_file&) = delete;
    growing_file& operator=(const growing_file&) = delete;
    ~growing_file();

    /// Keeps no buffer, which a forked child would write a second time. A failure shows at `close`.
    void append(std::string_view bytes);

    /// Throws `error` if any write has failed, and an older file then stays.
    void close();

    /// From here on, a file that would replace an older one is dropped at `close`.
    static void keep_older_files() noexcept;

private:
    void open_file();

    std::string name_;
    output_target target_;
    std::string draft_; ///< Where it grows, if it is to replace an older file.
    int descriptor_ = -1;
    int first_errno_ = 0;
};

} // namespace yoke::detail
