#include "yoke/ocl/handle.hpp"

#include "ocl/call.hpp"

#include <fmt/core.h>

namespace yoke::detail {
namespace {

template <class Function>
struct named_call {
    const char* name;
    Function function;
};

template <class Raw>
using query_call = named_call<cl_int(CL_API_CALL*)(Raw, cl_uint, std::size_t, void*, std::size_t*)>;

template <class Raw>
struct calls_of_kind {
    named_call<cl_int(CL_API_CALL*)(Raw)> retain;
    named_call<cl_int(CL_API_CALL*)(Raw)> release;
    query_call<Raw> query;
};

cl_int CL_API_CALL not_counted(cl_platform_id) {
    return CL_SUCCESS;
}

#define YOKE_NAMED(function) {#function, function}

/// The calls for a kind of handle. Images and profiling have query functions of their own, chosen by `name`.
template <class Raw>
calls_of_kind<Raw> calls_for(cl_uint name = 0) {
    if constexpr (std::same_as<Raw, cl_platform_id>) {
        return {YOKE_NAMED(not_counted), YOKE_NAMED(not_counted), YOKE_NAMED(clGetPlatformInfo)};
    } else if constexpr (std::same_as<Raw, cl_device_id>) {
        return {YOKE_NAMED(clRetainDevice), YOKE_NAMED(clReleaseDevice), YOKE_NAMED(clGetDeviceInfo)};
    } else if constexpr (std::same_as<Raw, cl_context>) {
        return {YOKE_NAMED(clRetainContext), YOKE_NAMED(clReleaseContext), YOKE_NAMED(clGetContextInfo)};
    } else if constexpr (std::same_as<Raw, cl_command_queue>) {
        return {YOKE_NAMED(clRetainCommandQueue), YOKE_NAMED(clReleaseCommandQueue),
                YOKE_NAMED(clGetCommandQueueInfo)};
    } else if constexpr (std::same_as<Raw, cl_sampler>) {
        return {YOKE_NAMED(clRetainSampler), YOKE_NAMED(clReleaseSampler), YOKE_NAMED(clGetSamplerInfo)};
    } else if constexpr (std::same_as<Raw, cl_program>) {
        return {YOKE_NAMED(clRetainProgram), YOKE_NAMED(clReleaseProgram), YOKE_NAMED(clGetProgramInfo)};
    } else if constexpr (std::same_as<Raw, cl_kernel>) {
        return {YOKE_NAMED(clRetainKernel), YOKE_NAMED(clReleaseKernel), YOKE_NAMED(clGetKernelInfo)};
    } else if constexpr (std::same_as<Raw, cl_mem>) {
        calls_of_kind<Raw> calls{YOKE_NAMED(clRetainMemObject), YOKE_NAMED(clReleaseMemObject),
                                 YOKE_NAMED(clGetMemObjectInfo)};
        if (name >= CL_IMAGE_FORMAT && name <= CL_IMAGE_NUM_SAMPLES) calls.query = YOKE_NAMED(clGetImageInfo);
        return calls;
    } else {
        calls_of_kind<Raw> calls{YOKE_NAMED(clRetainEvent), YOKE_NAMED(clReleaseEvent),
                                 YOKE_NAMED(clGetEventInfo)};
        if (name >= CL_PROFILING_COMMAND_QUEUED && name <= CL_PROFILING_COMMAND_COMPLETE)
            calls.query = YOKE_NAMED(clGetEventProfilingInfo);
        return calls;
    }
}

#undef YOKE_NAMED

} // namespace

void watch_for_exit() {
    [[maybe_unused]] static const bool watching = (call_before_exit([] {}), true);
}

template <class Raw>
void handle_calls<Raw>::retain(Raw raw) {
    const auto call = calls_for<Raw>().retain;
    if (!exiting()) call_cl(call.name, call.function, raw);
}

template <class Raw>
void handle_calls<Raw>::release(Raw raw) noexcept {
    if (!exiting()) call_driver(calls_for<Raw>().release.function, raw);
}

template <class Raw>
std::size_t handle_calls<Raw>::query(Raw raw, cl_uint name, std::size_t size, void* value) {
    const auto call = calls_for<Raw>(name).query;
    refuse_during_exit(call.name);
    std::size_t whole = 0;
    // Loaders take a null platform to mean their default one.
    const bool is_null_platform = std::same_as<Raw, cl_platform_id> && !raw;
    const cl_int code =
        is_null_platform ? CL_INVALID_PLATFORM : call_driver(call.function, raw, name, size, value, &whole);
    if (code != CL_SUCCESS)
        fail_cl(code, call.name, fmt::format("query {:#06x} of {}", name, describe_handle(raw)));
    return whole;
}

template <class Raw>
bool handle_calls<Raw>::answers(Raw raw, cl_uint name) {
    const auto call = calls_for<Raw>(name).query;
    refuse_during_exit(call.name);
    std::size_t whole = 0;
    return raw && call.function(raw, name, 0, nullptr, &whole) == CL_SUCCESS;
}

// Without the mark they would be hidden, like the C API's types that they are made from.
template struct YOKE_API handle_calls<cl_platform_id>;
template struct YOKE_API handle_calls<cl_device_id>;
template struct YOKE_API handle_calls<cl_context>;
template struct YOKE_API handle_calls<cl_command_queue>;
template struct YOKE_API handle_calls<cl_mem>;
template struct YOKE_API handle_calls<cl_sampler>;
template struct YOKE_API handle_calls<cl_program>;
template struct YOKE_API handle_calls<cl_kernel>;
template struct YOKE_API handle_calls<cl_event>;

} // namespace yoke::detail
