/// What a loader sees of the platform, and the calls of the features that it does not have.
#include "base/log.hpp"
#include "platform/context.hpp"
#include "platform/team_device.hpp"
#include "yoke/ocl/error.hpp"

#include <string_view>

namespace yoke::detail::icd {
namespace {

template <class Result, cl_int Code, class... Parameters>
Result CL_API_CALL refuse_always([[maybe_unused]] Parameters... values) {
    if constexpr (std::is_same_v<Result, cl_int>) {
        return Code;
    } else {
        using last = std::tuple_element_t<sizeof...(values) - 1, std::tuple<Parameters...>>;
        if constexpr (std::is_same_v<last, cl_int*>)
            if (cl_int* const status = std::get<sizeof...(values) - 1>(std::tuple(values...))) *status = Code;
        return Result();
    }
}

template <cl_int Code = CL_INVALID_OPERATION, class Result, class... Parameters>
void lack(Result(CL_API_CALL*& entry)(Parameters...)) {
    entry = refuse_always<Result, Code, Parameters...>;
}

void add_lacking_calls(cl_icd_dispatch& table) {
    const auto lack_all = [](auto&... entries) { (lack(entries), ...); };
    lack_all(table.clEnqueueNativeKernel, table.clSetDefaultDeviceCommandQueue, table.clCreatePipe,
             table.clSetProgramReleaseCallback);
    lack<CL_INVALID_MEM_OBJECT>(table.clGetPipeInfo);
    lack_all(table.clSVMAlloc, table.clSVMFree, table.clEnqueueSVMFree, table.clEnqueueSVMMemcpy,
             table.clEnqueueSVMMemFill, table.clEnqueueSVMMap, table.clEnqueueSVMUnmap,
             table.clEnqueueSVMMigrateMem, table.clSetKernelArgSVMPointer, table.clSetKernelExecInfo);
    lack_all(table.clCreateFromGLBuffer, table.clCreateFromGLTexture, table.clCreateFromGLTexture2D,
             table.clCreateFromGLTexture3D, table.clCreateFromGLRenderbuffer, table.clGetGLObjectInfo,
             table.clGetGLTextureInfo, table.clEnqueueAcquireGLObjects, table.clEnqueueReleaseGLObjects,
             table.clGetGLContextInfoKHR, table.clCreateEventFromGLsyncKHR);
    lack_all(table.clCreateFromEGLImageKHR, table.clEnqueueAcquireEGLObjectsKHR,
             table.clEnqueueReleaseEGLObjectsKHR, table.clCreateEventFromEGLSyncKHR);
    lack<CL_INVALID_VALUE>(table.clCreateSubDevices);
    lack<CL_INVALID_VALUE>(table.clCreateSubDevicesEXT);
}

cl_int CL_API_CALL list_the_platform(cl_uint room, cl_platform_id* platforms, cl_uint* count);

void* CL_API_CALL function_called(const char* name) {
    const std::string_view wanted = name != nullptr ? name : "";
    list_the_platform(0, nullptr, nullptr);
    if (wanted == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(list_the_platform);
    if (wanted == "clCreateProgramWithILKHR") return reinterpret_cast<void*>(all_calls.clCreateProgramWithIL);
    if (wanted == "clGetKernelSubGroupInfoKHR")
        return reinterpret_cast<void*>(all_calls.clGetKernelSubGroupInfo);
    // ocl-icd asks for this one by name.
    return wanted == "clGetPlatformInfo" ? reinterpret_cast<void*>(all_calls.clGetPlatformInfo) : nullptr;
}

void fill_all_calls() {
    for (const auto add :
         {add_lacking_calls, add_device_calls, add_context_calls, add_queue_calls, add_buffer_calls,
          add_buffer_commands, add_box_commands, add_image_calls, add_image_commands, add_program_calls,
          add_build_calls, add_kernel_calls, add_kernel_commands})
        add(all_calls);
    all_calls.clGetPlatformIDs = list_the_platform;
    all_calls.clGetExtensionFunctionAddress = function_called;
    all_calls.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
        return platform == the_platform() ? function_called(name) : nullptr;
    };
}

cl_int CL_API_CALL list_the_platform(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    [[maybe_unused]] static const bool is_filled = (fill_all_calls(), true);
    if (platforms != nullptr ? room == 0 : count == nullptr) return CL_INVALID_VALUE;
    if (platforms != nullptr) *platforms = the_platform();
    if (count != nullptr) *count = 1;
    return CL_SUCCESS;
}

} // namespace

cl_int code_of(const std::exception_ptr& failure) noexcept {
    try {
        std::rethrow_exception(failure);
    } catch (const refusal& refused) {
        return refused.code;
    } catch (const ocl::error& refused) {
        return refused.code();
    } catch (const out_of_memory&) {
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    } catch (const std::bad_alloc&) {
        return CL_OUT_OF_HOST_MEMORY;
    } catch (...) {
        return CL_OUT_OF_RESOURCES;
    }
}

} // namespace yoke::detail::icd

#pragma GCC visibility push(default)
extern "C" {

// The headers declare these without a visibility, so they are defined under other names.
void* CL_API_CALL yoke_function_address(const char* name) __asm__("clGetExtensionFunctionAddress");
cl_int CL_API_CALL yoke_platform_ids(cl_uint room, cl_platform_id* platforms,
                                     cl_uint* count) __asm__("clIcdGetPlatformIDsKHR");

void* CL_API_CALL yoke_function_address(const char* name) {
    return yoke::detail::icd::function_called(name);
}

cl_int CL_API_CALL yoke_platform_ids(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    return yoke::detail::icd::list_the_platform(room, platforms, count);
}
}
#pragma GCC visibility pop
