#pragma once

#include "compile/lexer.hpp"
#include "compile/source_state.hpp"

#include <optional>

namespace yoke::detail {

/// A file of a source, lexed, in plain spelling. `#pragma once` has been turned into an include guard.
struct include_file {
    std::string text;
    lexed_text lexed;
    std::string problem; ///< Why it cannot be included, if it cannot.
};

/// Finds the files of one source, and reads each once.
class include_files {
public:
    explicit include_files(const source_state& source);

    const include_file& defines() const { return defines_; }
    const include_file& main() const { return files_.at(source_.path); }

    /// The file that `header`, in quotes or angle brackets, means in a file of the folder `near`.
    std::optional<named_path> find(std::string_view header, const named_path& near) const;

    /// Says where `find` looked in vain.
    std::string describe_search(std::string_view header, const named_path& near) const;

    /// The result lives as long as this object. Two paths to one file give the same one.
    const include_file& read(const named_path& file);

    /// By canonical path, which is empty for a string.
    const std::map<std::string, include_file>& read_so_far() const { return files_; }

private:
    std::vector<named_path> folders_for(std::string_view header, const named_path& near) const;

    const source_state& source_;
    include_file defines_;
    std::map<std::string, include_file> files_;
};

/// The `"name"` or `<name>` that `text` starts with, if it does.
std::optional<std::string_view> leading_header_name(std::string_view text);

} // namespace yoke::detail
