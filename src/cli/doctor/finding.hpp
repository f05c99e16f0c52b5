#pragma once

#include <array>
#include <string>
#include <vector>

namespace yoke::cli {

enum class check_status { pass, skipped, warning, fail };

inline const char* word_for(check_status status) {
    return std::array{"pass", "skipped", "warning", "fail"}.at(static_cast<std::size_t>(status));
}

/// The result of one check.
struct finding {
    check_status status = check_status::pass;
    std::string check;   ///< Such as "library" or "self-test".
    std::string subject; ///< A file, platform, device or variable.
    std::string detail = {};
    std::string fix = {};
};

/// The findings on one driver entry, on the loader or on the whole machine.
struct finding_section {
    std::string title;
    std::vector<finding> findings;
};

} // namespace yoke::cli
