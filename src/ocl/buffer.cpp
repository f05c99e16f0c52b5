#include "yoke/ocl/buffer.hpp"

#include "base/fail.hpp"
#include "base/sizes.hpp"
#include "ocl/call.hpp"

namespace yoke::ocl {
namespace {

void CL_CALLBACK tell_destroyed(cl_mem, void* listener) {
    const std::unique_ptr<std::function<void()>> owned(static_cast<std::function<void()>*>(listener));
    detail::call_back(*owned);
}

} // namespace

buffer::buffer(const ocl::context& owner, std::size_t bytes, cl_mem_flags flags, void* host) {
    constexpr const char* call = "clCreateBuffer";
    // The driver's code for this is the one for too large a buffer, which would pass for a lack of memory.
    if (bytes == 0) detail::fail<argument_error>("a buffer needs at least 1 byte, not 0");
    detail::refuse_during_exit(call);
    cl_int code = CL_SUCCESS;
    *this = take(detail::call_driver(clCreateBuffer, owner.get(), flags, bytes, host, &code));
    if (code != CL_SUCCESS)
        detail::fail_cl(code, call,
                        detail::format_bytes(bytes) + " in " + detail::describe_handle(owner.get()));
}

buffer buffer::sub_buffer(std::size_t offset, std::size_t bytes, cl_mem_flags flags) const {
    if (const std::size_t whole = size(); offset > whole || bytes > whole - offset)
        detail::fail<argument_error>("a sub-buffer of {} bytes at offset {} does not fit in {} bytes", bytes,
                                     offset, whole);
    // OpenCL has no sub-buffers of sub-buffers, so those are cut from the parent.
    // For a buffer over SVM, Intel's driver names a parent that it accepts in no call.
    cl_mem parent = info<CL_MEM_ASSOCIATED_MEMOBJECT>();
    if (!detail::handle_calls<cl_mem>::answers(parent, CL_MEM_TYPE)) parent = nullptr;
    constexpr cl_mem_flags always_inherited =
        CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    if (parent && flags == 0) flags = info<CL_MEM_FLAGS>() & ~always_inherited;
    const cl_buffer_region region{(parent ? info<CL_MEM_OFFSET>() : 0) + offset, bytes};
    return take(YOKE_CL_MAKE(clCreateSubBuffer, parent ? parent : get(), flags, CL_BUFFER_CREATE_TYPE_REGION,
                             &region));
}

void buffer::on_destroyed(std::function<void()> callback) const {
    auto listener = std::make_unique<std::function<void()>>(std::move(callback));
    YOKE_CL_CALL(clSetMemObjectDestructorCallback, get(), tell_destroyed, listener.get());
    std::ignore = listener.release(); // tell_destroyed deletes it
}

} // namespace yoke::ocl
