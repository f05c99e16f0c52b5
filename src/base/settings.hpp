#pragma once

#include <optional>
#include <string>

namespace yoke::detail {

/// The value of an environment variable, or nothing if it is unset or empty.
std::optional<std::string> environment(const char* name);

/// Whether an environment variable says "0", "off", "no" or "false", in any letter case.
bool switched_off(const char* name);

/// Where yoke keeps what it can make again: YOKE_CACHE_DIR, else "yoke" in the XDG cache folder.
/// Nothing if YOKE_CACHE is switched off or there is no home folder. The folder may not exist yet.
std::optional<std::string> cache_folder();

} // namespace yoke::detail
