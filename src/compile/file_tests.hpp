#pragma once

#include "compile/lexer.hpp"

#include <functional>
#include <set>

namespace yoke::detail {

/// Takes `__has_include` out of directives, so that no driver looks for a file that the cache knows nothing
/// of. The word is dropped and its operand becomes 1 or 0. One that yoke cannot answer is left as a file's
/// name in a condition, which does not compile.
class file_tests {
public:
    /// Gives the expression that stands for an operand, or nothing to leave it.
    using answerer = std::function<std::string(std::span<const token> operand)>;

    /// The text to write for `line`, which must outlive this object. Call it for every directive in order.
    std::string rewritten(const directive& line, const answerer& answer);

private:
    std::set<std::string_view> testers_{"__has_include"}; ///< With the macros that pass it their operand.
};

} // namespace yoke::detail
