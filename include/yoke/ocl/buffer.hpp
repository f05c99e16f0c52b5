#pragma once

#include "yoke/ocl/context.hpp"

namespace yoke::ocl {

/// Untyped device memory. All sizes and offsets are in bytes.
class YOKE_API buffer : public handle<buffer, cl_mem> {
public:
    buffer() noexcept = default;
    /// `host` goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR. Many drivers allocate only on first use.
    buffer(const ocl::context& owner, std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE,
           void* host = nullptr);

    std::size_t size() const { return info<CL_MEM_SIZE>(); }
    ocl::context context() const { return ocl::context::retain(info<CL_MEM_CONTEXT>()); }

    /// Some bytes of this buffer, which may itself be a sub-buffer. `offset` must be a multiple of a device's
    /// CL_DEVICE_MEM_BASE_ADDR_ALIGN. With no `flags` it has this buffer's.
    buffer sub_buffer(std::size_t offset, std::size_t bytes, cl_mem_flags flags = 0) const;

    /// Has `callback` called, on any thread, when the driver no longer uses the buffer or its host memory.
    void on_destroyed(std::function<void()> callback) const;
};

} // namespace yoke::ocl
