#include "base/settings.hpp"
#include "base/text.hpp"

#include "yoke/base/version.hpp"

#include <fmt/core.h>

#include <array>
#include <cstdlib>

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
    const std::string value = lower_case(environment(name).value_or(""));
    return value == "0" || value == "off" || value == "no" || value == "false";
}

std::optional<std::string> cache_folder() {
    if (switched_off("YOKE_CACHE")) return std::nullopt;
    if (auto folder = environment("YOKE_CACHE_DIR")) return folder;
    // The XDG specification says to ignore a relative path.
    if (auto xdg = environment("XDG_CACHE_HOME"); xdg && xdg->starts_with('/')) return *xdg + "/yoke";
    if (auto home = environment("HOME")) return *home + "/.cache/yoke";
    return std::nullopt;
}

const char* folder_name(cache_section section) {
    return std::array{"kernels", "rates", "self-tests", "summaries", "tuning"}.at(
        static_cast<std::size_t>(section));
}

std::optional<std::string> cache_file(cache_section section, std::uint64_t hash) {
    const auto folder = cache_folder();
    if (!folder) return std::nullopt;
    return fmt::format("{}/{}/{:0{}x}{}", *folder, folder_name(section), hash, cache_hash_digits,
                       cache_suffix);
}

} // namespace yoke::detail
