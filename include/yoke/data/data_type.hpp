/// What an array can hold, and how a struct becomes one of those things.
#pragma once

#include "yoke/base/element_type.hpp"
#include "yoke/base/export.hpp"

#include <cstddef>
#include <initializer_list>
#include <type_traits>

namespace yoke::detail {

struct compound_type;

/// A number, or else a vector or struct, which counts as `opaque` where a `scalar_type` is asked for.
struct data_type {
    scalar_type scalar = scalar_type::opaque;
    const compound_type* compound = nullptr; ///< Lives for ever. Equal types have the same one.

    data_type() = default;
    data_type(scalar_type number) : scalar(number) {}
    explicit data_type(const compound_type& type) : compound(&type) {}
    operator scalar_type() const { return scalar; }

    friend bool operator==(const data_type&, const data_type&) = default;
    friend bool operator==(const data_type& a, scalar_type b) { return a.scalar == b; }
    friend YOKE_API std::size_t size_of(data_type type) noexcept;
    friend YOKE_API const char* name_of(data_type type) noexcept; ///< In OpenCL C.
};

YOKE_API data_type vector_type(scalar_type component, std::size_t components);

/// `types` are those of `members`. Throws `argument_error` if a device would lay them out in another way.
YOKE_API data_type struct_type(const char* name, std::size_t size, const std::vector<host_member>& members,
                               std::initializer_list<data_type> types);

/// What a device computes with: `bool`, integers of 8 to 64 bits, `float` and `double`.
template <class T>
concept number = std::is_arithmetic_v<T> && element_type_of<T>.scalar != scalar_type::opaque;

template <class T>
struct component_of {
    using type = typename T::value_type;
};
template <class T>
    requires std::is_union_v<T>
struct component_of<T> {
    using type = std::remove_extent_t<decltype(T::s)>;
};

template <class T>
using component_t = typename component_of<T>::type;
template <class T>
inline constexpr std::size_t components_in = sizeof(T) / sizeof(component_t<T>);

/// `cl_float4` and its kin, `std::complex`, or a `std::array` of 2, 4, 8 or 16 numbers.
template <class T>
concept short_vector =
    (std::is_class_v<T> || std::is_union_v<T>) && std::is_trivially_copyable_v<T> &&
    scalar_type_of<std::remove_cv_t<T>>() != scalar_type::opaque && number<component_t<T>> &&
    (components_in<T> == 2 || components_in<T> == 4 || components_in<T> == 8 || components_in<T> == 16);

template <class T>
concept element = number<T> || registered_struct<T> || short_vector<T>;

template <number T>
inline constexpr scalar_type scalar_of = element_type_of<T>.scalar;

template <element T>
data_type type_of() {
    if constexpr (number<T>) {
        return scalar_of<T>;
    } else if constexpr (registered_struct<T>) {
        static const data_type type = yoke_registration(static_cast<const T*>(nullptr)).type();
        return type;
    } else {
        static const data_type type = vector_type(scalar_of<component_t<T>>, components_in<T>);
        return type;
    }
}

/// What YOKE_STRUCT declares: a struct and its members.
template <class Struct, class... Members>
struct registration {
    using self = Struct;
    const char* name;
    std::vector<host_member> members;

    data_type type() const {
        return struct_type(name, sizeof(Struct), members, {type_of<std::remove_extent_t<Members>>()...});
    }
};

template <class Member>
struct typed_member {
    const char* name;
    std::size_t offset;
};

template <class Struct, class... Members>
registration<Struct, Members...> register_struct(const char* name, typed_member<Members>... members) {
    static_assert(std::is_trivially_copyable_v<Struct> && std::is_standard_layout_v<Struct>,
                  "YOKE_STRUCT takes a plain struct");
    static_assert((element<std::remove_extent_t<Members>> && ...),
                  "a member must be a number, a vector, a registered struct, or a C array of one of those");
    return {name,
            {host_member{element_type_of<std::remove_extent_t<Members>>, 0, members.name, members.offset,
                         std::extent_v<Members>}...}};
}

} // namespace yoke::detail

/// Lets arrays and expressions hold a struct of at most 256 bytes, and `run` check each of its members. Write
/// it after the struct, in the same namespace, and name every member in order: `YOKE_STRUCT(trade, desk,
/// value);`. The first array of it throws `argument_error` if a device would lay the members out in another
/// way than the host does.
#define YOKE_STRUCT(name, ...)                                                                               \
    [[maybe_unused]] inline auto yoke_registration(const name*) {                                            \
        return ::yoke::detail::register_struct<name>(#name YOKE_RESCAN(YOKE_MEMBERS(name, __VA_ARGS__)));    \
    }                                                                                                        \
    static_assert(true)

// YOKE_MEMBERS leaves a call of itself behind, which each further scan of the text expands once more.
#define YOKE_MEMBERS(name, first, ...)                                                                       \
    , ::yoke::detail::typed_member<decltype(name::first)>{#first, offsetof(name, first)} __VA_OPT__(         \
          YOKE_MEMBERS_LATER YOKE_NO_ARGUMENTS(name, __VA_ARGS__))
#define YOKE_MEMBERS_LATER() YOKE_MEMBERS
#define YOKE_NO_ARGUMENTS ()
#define YOKE_RESCAN(...) YOKE_RESCAN_16(YOKE_RESCAN_16(YOKE_RESCAN_16(YOKE_RESCAN_16(__VA_ARGS__))))
#define YOKE_RESCAN_16(...) YOKE_RESCAN_4(YOKE_RESCAN_4(YOKE_RESCAN_4(YOKE_RESCAN_4(__VA_ARGS__))))
#define YOKE_RESCAN_4(...) YOKE_RESCAN_1(YOKE_RESCAN_1(YOKE_RESCAN_1(YOKE_RESCAN_1(__VA_ARGS__))))
#define YOKE_RESCAN_1(...) __VA_ARGS__
