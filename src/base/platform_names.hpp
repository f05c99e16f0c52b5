/// The names of platforms that several rooms treat apart.
#pragma once

#include <string_view>

namespace yoke::detail {

inline constexpr std::string_view pocl_platform = "Portable Computing Language";

} // namespace yoke::detail
