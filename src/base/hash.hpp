#pragma once

#include "yoke/base/export.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace yoke::detail {

/// FNV-1a: the same in every process, so it can name a file. Pass an earlier result as `seed` to go on.
/// Where a collision would give a wrong result, compare the text too.
constexpr std::uint64_t stable_hash(std::string_view text, std::uint64_t seed = 0xcbf29ce484222325) {
    for (const char letter : text) seed = (seed ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    return seed;
}

/// The CRC-32 of `bytes`. Pass an earlier result as `so_far` to go on.
YOKE_API std::uint32_t checksum_of(std::span<const std::byte> bytes, std::uint32_t so_far = 0);

} // namespace yoke::detail
