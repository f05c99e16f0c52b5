#pragma once

#include "yoke/ocl/queue.hpp"

namespace yoke::detail {

/// The untyped part of `ocl::scoped_map`.
class YOKE_API mapped_bytes {
public:
    mapped_bytes(const ocl::queue& on, const ocl::buffer& memory, cl_map_flags access, std::size_t first,
                 std::size_t count, std::size_t element_bytes, ocl::wait_list after);
    mapped_bytes(const ocl::queue& on, void* svm, cl_map_flags access, std::size_t bytes,
                 ocl::wait_list after);
    mapped_bytes(mapped_bytes&& other) noexcept;
    ~mapped_bytes();

    void unmap();
    void* data() const noexcept { return data_; }
    std::size_t size() const noexcept { return bytes_; }

private:
    ocl::queue queue_;
    ocl::buffer buffer_; ///< Null for shared virtual memory.
    void* data_ = nullptr;
    std::size_t bytes_ = 0;
};

} // namespace yoke::detail

namespace yoke::ocl {

/// Host access to device memory until the end of the scope. Making one blocks until the elements are there,
/// and its end blocks until they are back, so that any queue may use them next.
template <class T>
class scoped_map {
public:
    static constexpr std::size_t to_end = static_cast<std::size_t>(-1);
    static constexpr cl_map_flags usual_access =
        std::is_const_v<T> ? CL_MAP_READ : CL_MAP_READ | CL_MAP_WRITE;

    /// `count` elements of a buffer, from element `first`.
    scoped_map(const queue& on, const buffer& memory, cl_map_flags access = usual_access,
               std::size_t first = 0, std::size_t count = to_end, wait_list after = {})
        : bytes_(on, memory, access, first, count, sizeof(T), after) {}

    /// Elements in shared virtual memory.
    scoped_map(const queue& on, std::span<T> svm, cl_map_flags access = usual_access, wait_list after = {})
        : bytes_(on, const_cast<std::remove_const_t<T>*>(svm.data()), access, svm.size_bytes(), after) {}

    /// Ends the access early and leaves no elements. Unlike the destructor, it throws if that fails.
    void unmap() { bytes_.unmap(); }

    T* data() const noexcept { return static_cast<T*>(bytes_.data()); }
    std::size_t size() const noexcept { return bytes_.size() / sizeof(T); }
    T* begin() const noexcept { return data(); }
    T* end() const noexcept { return data() + size(); }
    T& operator[](std::size_t index) const noexcept { return data()[index]; }

private:
    detail::mapped_bytes bytes_;
};

} // namespace yoke::ocl
