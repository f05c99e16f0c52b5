#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace yoke::detail {

enum class cache_section { kernels, rates };

/// The path of the cache's file for `hash`, or nothing if the cache is off. Only files named by this function
/// are counted, trimmed and cleared.
std::optional<std::string> cache_file(cache_section section, std::uint64_t hash);

/// Makes the folder of such a path, and says whether a file can be written there.
bool can_publish(const std::string& path);

/// Marks a file as just used, so that it is the last to be trimmed.
void mark_as_used(const std::string& path);

/// Removes the files that were used longest ago until the cache is within its limit, and the drafts that
/// killed processes left behind.
void trim_cache();

} // namespace yoke::detail
