#include "base/hash.hpp"

#include <zlib.h>

namespace yoke::detail {

std::uint32_t checksum_of(std::span<const std::byte> bytes, std::uint32_t so_far) {
    if (bytes.empty()) return so_far; // zlib takes a null pointer as a request to begin anew
    return static_cast<std::uint32_t>(
        crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

} // namespace yoke::detail
