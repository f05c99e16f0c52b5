#pragma once

#include "yoke/data/svm_buffer.hpp"

namespace yoke {
namespace detail {

YOKE_API void* allocate_shared_with_host(const team& workers, std::size_t count, std::size_t element_size,
                                         svm_kind kind);
YOKE_API void free_shared_with_host(void* memory) noexcept;

} // namespace detail

/// Puts a standard container in shared virtual memory: `std::vector<int, yoke::svm_allocator<int>>`. Each
/// allocation follows the rules of `svm_buffer`.
///
/// Coarse-grained memory stays mapped, so that the container can use it, and `run` unmaps it for the launch.
/// For kernels that you enqueue yourself, use another kind or an `svm_buffer`.
template <class T>
class svm_allocator {
public:
    using value_type = T;
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;

    explicit svm_allocator(const team& workers, svm_kind kind = svm_kind::coarse)
        : workers_(workers), kind_(kind) {}
    template <class Other>
    svm_allocator(const svm_allocator<Other>& other) noexcept
        : workers_(other.workers()), kind_(other.kind()) {}

    T* allocate(std::size_t count) {
        static_assert(alignof(T) <= detail::svm_alignment,
                      "drivers align shared virtual memory to 128 bytes");
        return static_cast<T*>(detail::allocate_shared_with_host(workers_, count, sizeof(T), kind_));
    }
    void deallocate(T* memory, std::size_t /*count*/) noexcept { detail::free_shared_with_host(memory); }

    const team& workers() const noexcept { return workers_; }
    svm_kind kind() const noexcept { return kind_; }

    template <class Other>
    bool operator==(const svm_allocator<Other>& other) const noexcept {
        return workers_ == other.workers() && kind_ == other.kind();
    }

private:
    team workers_;
    svm_kind kind_;
};

} // namespace yoke
