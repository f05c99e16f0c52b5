/// What the environment asks for, and where it puts the cache.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace yoke::detail {

/// The value of an environment variable, or nothing if it is unset or empty.
std::optional<std::string> environment(const char* name);

/// Whether an environment variable says "0", "off", "no" or "false", in any letter case.
bool switched_off(const char* name);

/// Where yoke keeps what it can make again: YOKE_CACHE_DIR, else "yoke" in the XDG cache folder.
/// Nothing if YOKE_CACHE is switched off or there is no home folder. The folder may not exist yet.
std::optional<std::string> cache_folder();

/// The variables by which drivers, and so the launchers of jobs, show a process only some of the cards.
inline constexpr std::array card_hiding_variables{"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                                  "HIP_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
                                                  "ZE_AFFINITY_MASK"};

enum class cache_section { kernels, rates, self_tests, summaries, tuning };

inline constexpr std::size_t cache_hash_digits = 16;
inline constexpr std::string_view cache_suffix = ".yoke";

/// The name of a section's folder, within the cache folder.
const char* folder_name(cache_section section);

/// The path of the cache's file for `hash`, or nothing if the cache is off. Only files named by this function
/// are counted, trimmed and cleared.
std::optional<std::string> cache_file(cache_section section, std::uint64_t hash);

} // namespace yoke::detail
