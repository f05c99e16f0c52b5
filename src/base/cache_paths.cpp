#include "base/cache_paths.hpp"

#include "base/settings.hpp"

#include <fmt/core.h>

#include <array>

namespace yoke::detail {

const char* folder_name(cache_section section) {
    return std::array{"kernels", "rates", "self-tests"}.at(static_cast<std::size_t>(section));
}

std::optional<std::string> cache_file(cache_section section, std::uint64_t hash) {
    const auto folder = cache_folder();
    if (!folder) return std::nullopt;
    return fmt::format("{}/{}/{:0{}x}{}", *folder, folder_name(section), hash, cache_hash_digits,
                       cache_suffix);
}

} // namespace yoke::detail
