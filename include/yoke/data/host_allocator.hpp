#pragma once

#include "yoke/base/export.hpp"

#include <cstddef>
#include <new>

namespace yoke {
namespace detail {

YOKE_API void* allocate_host(std::size_t bytes);
YOKE_API void free_host(void* memory) noexcept;

} // namespace detail

/// Allocates host memory that devices reach fastest: `std::vector<float, yoke::host_allocator<float>>`.
///
/// The memory is pinned for the best device of `team::all()` that has memory of its own, so transfers need no
/// staging. Where there is none, or pinning is refused, it is ordinary page-aligned memory. Pinning is slow,
/// so allocate once and reuse.
template <class T>
struct host_allocator {
    using value_type = T;

    host_allocator() = default;
    template <class Other>
    host_allocator(const host_allocator<Other>& /*other*/) noexcept {}

    T* allocate(std::size_t count) {
        if (count > static_cast<std::size_t>(-1) / 2 / sizeof(T)) throw std::bad_array_new_length();
        return static_cast<T*>(detail::allocate_host(count * sizeof(T)));
    }
    void deallocate(T* memory, std::size_t /*count*/) noexcept { detail::free_host(memory); }

    friend bool operator==(const host_allocator&, const host_allocator&) = default;
};

} // namespace yoke
