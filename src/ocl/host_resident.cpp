#include "ocl/host_resident.hpp"

#include "ocl/call.hpp"
#include "yoke/ocl/platform.hpp"

namespace yoke::detail {

ocl::buffer host_resident_buffer(const ocl::context& context, const ocl::device& device, std::size_t bytes) {
    if (!device.has_extension("cl_nv_create_buffer")) return {};
    constexpr const char* call = "clCreateBufferNV";
    constexpr cl_bitfield located_on_host = 1;
    using creator = cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
    const auto create =
        reinterpret_cast<creator>(clGetExtensionFunctionAddressForPlatform(device.platform().get(), call));
    if (create == nullptr) return {};
    return ocl::buffer::take(make_cl(call, create, context.get(), cl_mem_flags{CL_MEM_READ_WRITE},
                                     located_on_host, bytes, nullptr));
}

} // namespace yoke::detail
