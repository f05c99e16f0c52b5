#pragma once

#include "yoke/ocl/buffer.hpp"
#include "yoke/ocl/event.hpp"

namespace yoke {

/// The application's own source of device memory; see `worker::use_allocator`. Any thread may call it.
class YOKE_API device_allocator {
public:
    virtual ~device_allocator() = default;

    /// A buffer of `context` with at least `bytes`, which kernels can read and write and no command is using.
    /// A null buffer means that there is no memory left.
    virtual ocl::buffer allocate(const ocl::context& context, const ocl::device& device,
                                 std::size_t bytes) = 0;

    /// Takes back what `allocate` gave for `bytes`. Commands may use it until `last_use` is done, so wait for
    /// that before handing it out again; it may be released at once. This must not call the worker.
    virtual void deallocate(ocl::buffer memory, std::size_t bytes, const ocl::event& last_use) noexcept = 0;
};

} // namespace yoke
