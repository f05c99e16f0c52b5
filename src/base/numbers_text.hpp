#pragma once

#include "base/load_as.hpp"
#include "base/with_number_type.hpp"

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace yoke::detail {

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
