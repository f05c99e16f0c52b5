#pragma once

#include "yoke/base/export.hpp"

#include <cstddef>
#include <cstdint>
#include <span>

namespace yoke::detail {

/// The CRC-32 of `bytes`. Pass an earlier result as `so_far` to go on.
YOKE_API std::uint32_t checksum_of(std::span<const std::byte> bytes, std::uint32_t so_far = 0);

} // namespace yoke::detail
