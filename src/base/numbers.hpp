/// Numbers whose type is known only at run time.
#pragma once

#include "yoke/base/element_type.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace yoke::detail {

/// The `T` at `bytes`, which need not be aligned.
template <class T>
T load_as(const void* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

/// Calls `action` with a zero of the host type for `type`. It is not called for `opaque` or `f16`.
template <class Action>
void with_number_type(scalar_type type, const Action& action) {
    const auto offer = [&](auto... zeros) {
        ((type == element_type_of<decltype(zeros)>.scalar ? action(zeros) : void()), ...);
    };
    offer(std::int8_t{}, std::uint8_t{}, std::int16_t{}, std::uint16_t{}, std::int32_t{}, std::uint32_t{},
          std::int64_t{}, std::uint64_t{}, float{}, double{});
}

/// The numbers of one `type` that fill `bytes`, each after a space and with all its digits. A `half` shows as
/// its bits, and what is `opaque` as nothing.
inline std::string numbers_text(scalar_type type, std::string_view bytes) {
    std::string text;
    with_number_type(type == scalar_type::f16 ? scalar_type::u16 : type, [&]<class T>(T /*zero*/) {
        for (std::size_t at = 0; at < bytes.size(); at += sizeof(T))
            text += fmt::format(" {}", +load_as<T>(bytes.data() + at));
    });
    return text;
}

} // namespace yoke::detail
