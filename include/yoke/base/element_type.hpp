#pragma once

#include "yoke/base/export.hpp"

#include <cstddef>
#include <string>
#include <type_traits>

namespace yoke {

/// The number types of OpenCL C. `opaque` stands for bytes of unknown or mixed meaning.
enum class scalar_type { opaque, i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };

/// The bytes in one `type`; 1 for `opaque`.
YOKE_API std::size_t size_of(scalar_type type) noexcept;

/// The OpenCL C name of `type`, such as "uint".
YOKE_API const char* name_of(scalar_type type) noexcept;

/// What an array holds: `size` bytes per element, all of them of type `scalar`.
/// A `float4` is {f32, 16}, and a struct of an int and a float is {opaque, 8}.
struct element_type {
    scalar_type scalar = scalar_type::opaque;
    std::size_t size = 0;

    friend bool operator==(const element_type&, const element_type&) = default;
};

/// Describes `type` for people: "float", "float[4]" or "a 12-byte struct".
YOKE_API std::string to_string(element_type type);

namespace detail {

template <class T>
consteval scalar_type integer_type_of() {
    using enum scalar_type;
    if (std::is_signed_v<T> || std::is_same_v<T, char>) // OpenCL's char is signed on every host
        return sizeof(T) == 1 ? i8 : sizeof(T) == 2 ? i16 : sizeof(T) == 4 ? i32 : i64;
    return sizeof(T) == 1 ? u8 : sizeof(T) == 2 ? u16 : sizeof(T) == 4 ? u32 : u64;
}

template <class T>
consteval scalar_type scalar_type_of() {
    using enum scalar_type;
    if constexpr (std::is_same_v<T, float>) {
        return f32;
    } else if constexpr (std::is_same_v<T, double>) {
        return f64;
    } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
        return integer_type_of<T>();
    } else if constexpr (std::is_enum_v<T>) {
        return scalar_type_of<std::underlying_type_t<T>>();
    } else if constexpr (std::is_array_v<T>) {
        return scalar_type_of<std::remove_all_extents_t<T>>();
    } else if constexpr (std::is_union_v<T> && requires { T::s; }) { // cl_float4 and its kin
        return scalar_type_of<decltype(T::s)>();
    } else if constexpr (requires(T t) { t.imag(); } || requires(T t) { t.fill(t.front()); }) {
        return scalar_type_of<typename T::value_type>(); // std::complex and std::array
    } else {
        return opaque;
    }
}

} // namespace detail

/// The element type of the host type `T`. It sees into `std::array`, `std::complex` and `cl_float4` and its
/// kin.
template <class T>
inline constexpr element_type element_type_of{detail::scalar_type_of<std::remove_cv_t<T>>(), sizeof(T)};

} // namespace yoke
