#pragma once

#include "yoke/base/export.hpp"
#include "yoke/ocl/error.hpp"
#include "yoke/ocl/info_types.hpp"

#include <compare>
#include <concepts>
#include <cstdint>
#include <optional>
#include <utility>

namespace yoke::detail {

/// The C calls that every kind of object has. The library defines them for each handle type.
template <class Raw>
struct YOKE_API handle_calls {
    static void retain(Raw raw);
    static void release(Raw raw) noexcept;
    /// Fills `size` bytes at `value` unless it is null, and returns the size of the whole answer.
    static std::size_t query(Raw raw, cl_uint name, std::size_t size, void* value);
    static bool answers(Raw raw, cl_uint name);
};

/// Notes that drivers are loaded, so that handles stop releasing before those are torn down at exit.
YOKE_API void watch_for_exit();

/// Reads a value, string or vector through `query(size, value)`, which behaves like `handle_calls::query`.
template <class T, class Query>
T read_info(const Query& query) {
    T value{};
    if constexpr (requires { value.resize(0); }) {
        constexpr std::size_t element = sizeof(typename T::value_type);
        value.resize(query(0, nullptr) / element);
        if (!value.empty()) query(value.size() * element, value.data());
        if constexpr (std::same_as<T, std::string>)
            value.resize(std::char_traits<char>::length(value.data()));
    } else {
        query(sizeof(T), &value);
    }
    return value;
}

} // namespace yoke::detail

namespace yoke::ocl {

/// What all OpenCL objects share. Each is null by default and holds one reference otherwise; copies refer to
/// the same object, and compare and hash by its identity. Once the process is exiting, nothing is released.
template <class Object, class Raw>
class handle {
public:
    using raw_type = Raw;

    handle() noexcept = default;
    handle(const handle& other) : raw_(other.raw_) {
        if (raw_) calls::retain(raw_);
    }
    handle(handle&& other) noexcept : raw_(other.detach()) {}
    handle& operator=(handle other) noexcept {
        std::swap(raw_, other.raw_);
        return *this;
    }
    ~handle() {
        if (raw_) calls::release(raw_);
    }

    /// Adds a reference to `raw`. The caller keeps its own.
    static Object retain(Raw raw) {
        if (raw) calls::retain(raw);
        return Object::take(raw);
    }

    /// Takes over the caller's reference to `raw`.
    static Object take(Raw raw) {
        Object object;
        static_cast<handle&>(object) = handle(raw);
        return object;
    }

    /// The raw handle, valid while this object lives.
    Raw get() const noexcept { return raw_; }

    /// Hands the reference to the caller, and becomes null.
    [[nodiscard]] Raw detach() noexcept { return std::exchange(raw_, nullptr); }

    explicit operator bool() const noexcept { return raw_ != nullptr; }

    /// A query of the core API, in the type that the specification gives it. Handles come back raw.
    template <cl_uint Name>
    typename detail::info_type<Raw, Name>::type info() const {
        return info_as<typename detail::info_type<Raw, Name>::type>(Name);
    }

    /// Any query, such as an extension's. `T` is a plain value, `std::string` or a `std::vector`.
    template <class T>
    T info_as(cl_uint name) const {
        return detail::read_info<T>(
            [&](std::size_t size, void* value) { return calls::query(raw_, name, size, value); });
    }

    /// The answer to any query as a `T`, or nothing if the driver does not know the query.
    template <class T>
    std::optional<T> find_info(cl_uint name) const {
        if (!calls::answers(raw_, name)) return std::nullopt;
        return info_as<T>(name);
    }

    friend bool operator==(const handle& a, const handle& b) noexcept { return a.raw_ == b.raw_; }
    friend std::strong_ordering operator<=>(const handle& a, const handle& b) noexcept {
        return std::compare_three_way{}(a.raw_, b.raw_);
    }

protected:
    explicit handle(Raw taken) : raw_(taken) {
        if (raw_) detail::watch_for_exit();
    }

private:
    using calls = detail::handle_calls<Raw>;
    Raw raw_ = nullptr;
};

} // namespace yoke::ocl

template <class Object>
    requires std::derived_from<Object, yoke::ocl::handle<Object, typename Object::raw_type>>
struct std::hash<Object> {
    std::size_t operator()(const Object& object) const noexcept {
        return reinterpret_cast<std::uintptr_t>(object.get());
    }
};
