/// How the host's numbers become elements and parameters. Nothing here is meant to be called by users.
/// A number of any type is passed as a `long double`, which holds them all exactly.
#pragma once

#include "yoke/base/export.hpp"
#include "yoke/data/data_type.hpp"

#include <cstddef>
#include <type_traits>

namespace yoke::detail {

/// Writes `value` as a `type`. Beyond an integer type's range it gives the nearest integer, and NaN gives 0.
YOKE_API void store_number(long double value, scalar_type type, void* result);

/// Throws `argument_error`, naming `what`, unless the integer type `type` can hold `value`.
YOKE_API void require_held(const char* what, long double value, scalar_type type);

/// Throws `argument_error`, naming `what`, for a count that a negative number has been converted to.
YOKE_API void require_count(const char* what, std::size_t count);

template <class T, class V>
concept saturates = std::is_integral_v<T> && !std::is_same_v<T, bool> && std::is_floating_point_v<V>;

/// What `cast<T>` makes of an element with that value.
template <class T, class V>
T converted(const V& value) {
    if constexpr (saturates<T, V>) {
        T result{};
        store_number(value, scalar_of<T>, &result);
        return result;
    } else {
        return static_cast<T>(value); // NOLINT(bugprone-signed-char-misuse): an int8_t is a number here
    }
}

template <class T>
class stored_number {
public:
    stored_number() = default;

    template <class V>
        requires std::is_convertible_v<const V&, T>
    stored_number(const V& value) : value_(converted<T>(value)) {}

    operator T() const { return value_; }

private:
    T value_{};
};

/// The type of a parameter that becomes an element. A plain `T` would leave the conversion to C++, in which
/// one out of range is undefined.
template <class T>
using stored_t = std::conditional_t<number<T>, stored_number<T>, T>;

/// An element that was read from a device. Changing it would not change the array, so it must not compile.
template <class T>
using element_copy_t = std::conditional_t<number<T>, T, const T>;

} // namespace yoke::detail
