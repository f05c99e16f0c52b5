#include "ocl/call.hpp"

#include "base/sizes.hpp"
#include "ocl/workarounds/written_names.hpp"

#include <fmt/core.h>

namespace yoke::detail {
namespace {

std::string describe_devices(const std::vector<cl_device_id>& devices) {
    if (devices.empty()) return "unknown devices";
    if (devices.size() == 1) return describe_handle(devices[0]);
    return fmt::format("{} and {} more", describe_handle(devices[0]), devices.size() - 1);
}

} // namespace

std::string describe_handle(cl_platform_id raw) {
    if (!raw) return "a null platform";
    return fmt::format("the platform '{}'", peek<std::string>(clGetPlatformInfo, raw, CL_PLATFORM_NAME));
}

std::string describe_handle(cl_device_id raw) {
    if (!raw) return "a null device";
    return fmt::format("the device '{}'", peek<std::string>(clGetDeviceInfo, raw, CL_DEVICE_NAME));
}

std::string describe_handle(cl_context raw) {
    if (!raw) return "a null context";
    return "a context of " +
           describe_devices(peek<std::vector<cl_device_id>>(clGetContextInfo, raw, CL_CONTEXT_DEVICES));
}

std::string describe_handle(cl_command_queue raw) {
    if (!raw) return "a null queue";
    return "a queue of " + describe_handle(peek<cl_device_id>(clGetCommandQueueInfo, raw, CL_QUEUE_DEVICE));
}

std::string describe_handle(cl_mem raw) {
    if (!raw) return "a null buffer or image";
    const bool is_buffer = peek<cl_uint>(clGetMemObjectInfo, raw, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER;
    return fmt::format("{} of {}", is_buffer ? "a buffer" : "an image",
                       format_bytes(peek<std::size_t>(clGetMemObjectInfo, raw, CL_MEM_SIZE)));
}

std::string describe_handle(cl_sampler raw) {
    return raw ? "a sampler" : "a null sampler";
}

std::string describe_handle(cl_program raw) {
    if (!raw) return "a null program";
    return "a program in " + describe_handle(peek<cl_context>(clGetProgramInfo, raw, CL_PROGRAM_CONTEXT));
}

std::string describe_handle(cl_kernel raw) {
    if (!raw) return "a null kernel";
    return fmt::format(
        "the kernel '{}'",
        with_written_names(peek<std::string>(clGetKernelInfo, raw, CL_KERNEL_FUNCTION_NAME), raw));
}

std::string describe_handle(cl_event raw) {
    if (!raw) return "a null event";
    if (peek<cl_uint>(clGetEventInfo, raw, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_USER) return "a user event";
    // Its queue may be gone, so only the context is asked for.
    return "a command in " + describe_handle(peek<cl_context>(clGetEventInfo, raw, CL_EVENT_CONTEXT));
}

void fail_cl(cl_int code, const char* call, std::string_view subject) {
    throw ocl::error(code, call,
                     fmt::format("{} failed with {} for {}", call, ocl::code_name(code), subject));
}

void fail_cl_during_exit(const char* call) {
    throw ocl::error(CL_INVALID_OPERATION, call,
                     fmt::format("{} was refused because {}", call, why_opencl_is_gone()));
}

} // namespace yoke::detail
