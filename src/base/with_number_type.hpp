#pragma once

#include "yoke/base/element_type.hpp"

#include <cstdint>

namespace yoke::detail {

/// Calls `action` with a zero of the host type for `type`. It is not called for `opaque` or `f16`.
template <class Action>
void with_number_type(scalar_type type, const Action& action) {
    const auto offer = [&](auto... zeros) {
        ((type == element_type_of<decltype(zeros)>.scalar ? action(zeros) : void()), ...);
    };
    offer(std::int8_t{}, std::uint8_t{}, std::int16_t{}, std::uint16_t{}, std::int32_t{}, std::uint32_t{},
          std::int64_t{}, std::uint64_t{}, float{}, double{});
}

} // namespace yoke::detail
