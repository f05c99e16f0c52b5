#pragma once

#include <string_view>

namespace yoke::detail {

/// bell.cl, for the kernels of any room.
std::string_view bell_text();

} // namespace yoke::detail
