#pragma once

#include "yoke/base/element_type.hpp"

#include <optional>
#include <string>

namespace yoke::detail {

/// The number of type `type` at `bytes`. A `long double` holds every 64-bit integer on Linux's 64-bit
/// targets. Nothing for `opaque`.
std::optional<long double> read_number(const void* bytes, scalar_type type);

/// The bytes of `number` as a `type`. Nothing if that would change more than a floating-point value's last
/// digits.
std::optional<std::string> number_as(long double number, scalar_type type);

/// The number at `bytes`, for a message. `type` is not `opaque`.
std::string number_text(const void* bytes, scalar_type type);

} // namespace yoke::detail
