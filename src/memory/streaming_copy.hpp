#pragma once

#include <cstddef>
#include <cstring>

namespace yoke::detail {

inline void copy_to_staging(std::byte* to, const std::byte* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
}
inline void copy_from_staging(std::byte* to, const std::byte* from, std::size_t bytes) {
    std::memcpy(to, from, bytes);
}

} // namespace yoke::detail
