#pragma once

#include "yoke/ocl/nd_range.hpp"
#include "yoke/ocl/program.hpp"

#include <type_traits>

namespace yoke::ocl {

/// The size of a `local` pointer argument.
struct local_bytes {
    std::size_t bytes = 0;
};

/// A kernel's parameter as the driver describes it.
struct arg_info {
    std::string name;
    std::string type; ///< Without qualifiers: "float*".
    cl_kernel_arg_address_qualifier address = 0;
    cl_kernel_arg_access_qualifier access = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
};

/// What a kernel needs and allows on one device.
struct work_group_info {
    std::size_t max_size = 0;
    std::size_t preferred_multiple = 0;
    std::array<std::size_t, 3> required_size{}; ///< From `reqd_work_group_size`, else zeros.
    std::size_t local_memory = 0;               ///< Bytes, with the `local` arguments set so far.
    std::size_t private_memory = 0;
};

/// A function of a built program, with its arguments. Copies share those, so only one thread at a time may
/// set them and launch; other threads make a kernel of their own from the same program.
class YOKE_API kernel : public handle<kernel, cl_kernel> {
public:
    kernel() noexcept = default;
    kernel(const ocl::program& built, const std::string& name);

    /// The function's name as the source spells it, also where the driver has changed it.
    std::string name() const;
    unsigned arg_count() const { return info<CL_KERNEL_NUM_ARGS>(); }
    ocl::program program() const { return ocl::program::retain(info<CL_KERNEL_PROGRAM>()); }
    ocl::context context() const { return ocl::context::retain(info<CL_KERNEL_CONTEXT>()); }

    /// Nothing if the driver kept no description: build from source with -cl-kernel-arg-info to be sure of
    /// one.
    std::optional<arg_info> arg(unsigned index) const;
    work_group_info work_group(const device& target) const;

    /// Sets a buffer, image or sampler (raw or not), `local_bytes`, a pointer into shared virtual memory, or
    /// a plain value. The kernel does not keep objects alive.
    template <class T>
    void set_arg(unsigned index, const T& value) const {
        if constexpr (requires { typename T::raw_type; }) {
            set_arg(index, value.get());
        } else if constexpr (std::is_same_v<T, local_bytes>) {
            set_arg_bytes(index, nullptr, value.bytes);
        } else if constexpr (std::is_pointer_v<T> && !std::is_same_v<T, cl_mem> &&
                             !std::is_same_v<T, cl_sampler> && !std::is_same_v<T, cl_command_queue>) {
            set_svm_arg(index, value);
        } else {
            static_assert(std::is_trivially_copyable_v<T>, "a kernel argument is copied byte by byte");
            set_arg_bytes(index, &value, sizeof value);
        }
    }

    /// Sets the first arguments, in order.
    template <class... Values>
    void set_args(const Values&... values) const {
        unsigned index = 0;
        (set_arg(index++, values), ...);
    }

    void set_arg_bytes(unsigned index, const void* value, std::size_t bytes) const;
    /// `pointer` may point anywhere inside an allocation.
    void set_svm_arg(unsigned index, const void* pointer) const;
    /// Names the allocations that the kernel reaches only through pointers stored in memory.
    void set_indirect_svm(std::span<const void* const> pointers) const;
};

} // namespace yoke::ocl
