#pragma once

#include "base/text.hpp"
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::cli {

using table_row = std::vector<std::string>;

/// One line for each row, after `indent`, with the columns aligned. A row's last cell widens no column.
std::string aligned(const std::vector<table_row>& rows, std::string_view indent = "");

std::string joined(const std::vector<std::string>& words, std::string_view separator = ", ");

using detail::lower_case;

/// Such as "48 KiB" or "21.5 GiB".
std::string bytes_text(std::uint64_t bytes);

} // namespace yoke::cli
