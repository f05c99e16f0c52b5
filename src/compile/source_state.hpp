#pragma once

#include "base/sizes.hpp"
#include "yoke/compile/source.hpp"

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::detail {

inline constexpr std::size_t max_source_bytes = 16 * mib;

/// A file or folder as its user spelt it, and as an absolute path that a change of folder does not affect.
struct named_path {
    std::string name;
    std::string path;
};

struct source_state {
    std::string name;
    std::string path;  ///< Canonical; empty for a string.
    named_path folder; ///< Where its quoted includes are looked for first.
    std::shared_ptr<const std::string> text;
    std::map<std::string, std::string> defines; ///< Each macro's #define line, by its name.
    std::vector<named_path> include_folders;
    std::string options;
};

/// `bytes` without a byte-order mark, and with '\n' ending every line. Throws `argument_error` if they are
/// too many or no text.
std::string clean_source_text(std::string_view bytes, std::string_view name);

/// The clean text of a file. Throws `argument_error` if it cannot be had.
std::string read_source_file(const named_path& file);

/// The folder that holds `file`.
named_path folder_of(const named_path& file);

/// `path` without links and dots, or as it is if there is no such file.
std::string canonical_path(const std::string& path);

} // namespace yoke::detail
