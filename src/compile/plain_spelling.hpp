#pragma once

#include <string>
#include <string_view>

namespace yoke::detail {

/// `text` as the lexer can read it, with the same meaning and the same number of lines: without trigraphs and
/// `%:`, and with each line splice that cuts a word moved on to the next blank.
std::string with_plain_spelling(std::string_view text);

/// `text`, which has plain spelling, with its spliced lines joined.
std::string without_splices(std::string_view text);

} // namespace yoke::detail
