#pragma once

#include "base/settings.hpp"

#include <string>

namespace yoke::detail {

/// Marks a file as just used, so that it is the last to be trimmed.
void mark_as_used(const std::string& path);

/// Removes the files that were used longest ago until the cache is within its limit, and the drafts that
/// killed processes left behind.
void trim_cache();

/// Throws `error` if a file cannot be removed.
void clear_section(cache_section section);

} // namespace yoke::detail
