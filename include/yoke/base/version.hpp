#pragma once

#include "yoke/base/export.hpp"

namespace yoke {

/// The library's version, as "major.minor.patch".
YOKE_API const char* version() noexcept;

} // namespace yoke
