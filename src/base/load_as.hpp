#pragma once

#include <cstring>

namespace yoke::detail {

/// The `T` at `bytes`, which need not be aligned.
template <class T>
T load_as(const void* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

} // namespace yoke::detail
