#include "base/settings.hpp"

#include "yoke/base/version.hpp"

#include <algorithm>
#include <cstdlib>
#include <strings.h>

const char* yoke::version() noexcept {
    return YOKE_VERSION;
}

namespace yoke::detail {

std::optional<std::string> environment(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == '\0') return std::nullopt;
    return value;
}

bool switched_off(const char* name) {
    const std::string value = environment(name).value_or("");
    const auto words = {"0", "off", "no", "false"};
    return std::ranges::any_of(words, [&](const char* word) { return strcasecmp(word, value.c_str()) == 0; });
}

std::optional<std::string> cache_folder() {
    if (switched_off("YOKE_CACHE")) return std::nullopt;
    if (auto folder = environment("YOKE_CACHE_DIR")) return folder;
    // The XDG specification says to ignore a relative path.
    if (auto xdg = environment("XDG_CACHE_HOME"); xdg && xdg->starts_with('/')) return *xdg + "/yoke";
    if (auto home = environment("HOME")) return *home + "/.cache/yoke";
    return std::nullopt;
}

} // namespace yoke::detail
