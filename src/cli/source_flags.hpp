#pragma once

#include "yoke/compile/source.hpp"

#include <string>
#include <vector>

namespace yoke::cli {

/// The flags that say how to compile, as they were typed.
struct source_flags {
    std::vector<std::string> defines;
    std::vector<std::string> include_folders;
    std::vector<std::string> options;
};

source source_of(const std::string& path, const source_flags& flags);

} // namespace yoke::cli
