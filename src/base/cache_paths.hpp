#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace yoke::detail {

enum class cache_section { kernels, rates, self_tests };

inline constexpr std::size_t cache_hash_digits = 16;
inline constexpr std::string_view cache_suffix = ".yoke";

/// The name of a section's folder, within the cache folder.
const char* folder_name(cache_section section);

/// The path of the cache's file for `hash`, or nothing if the cache is off. Only files named by this function
/// are counted, trimmed and cleared.
std::optional<std::string> cache_file(cache_section section, std::uint64_t hash);

} // namespace yoke::detail
