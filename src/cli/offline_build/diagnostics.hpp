#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::cli {

struct diagnostic {
    std::string file;
    std::size_t line = 0;
    std::size_t column = 0;
    std::string severity; ///< "error", "warning" or "note".
    std::string message;
};

/// What compilers said, in one form whatever the driver.
struct compiler_log {
    std::vector<diagnostic> diagnostics;
    std::string text; ///< Every line, and those that name a place as "file:line:column: severity: message".

    void add(std::string_view driver_log);
};

} // namespace yoke::cli
