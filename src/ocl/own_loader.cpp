/// The C API for the copies of the library that are inside the OpenCL platform and the Python module. The
/// system's loader shows the application our platform, and hangs if it is called while it starts; and a
/// machine with a driver may have no loader. So this one loads the drivers itself and calls them through
/// their tables.
#include "ocl/own_loader.hpp"

#include "base/log.hpp"
#include "base/numbers.hpp"
#include "base/settings.hpp"
#include "base/sizes.hpp"
#include "base/text.hpp"
#include "ocl/call.hpp"
#include "ocl/support.hpp"
#include "os/files.hpp"
#include "os/other_program.hpp"
#include "os/platform/system.hpp"

#include <CL/cl_icd.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <tuple>

/// The calls that this room makes on an object, each with its number of parameters.
// clang-format off
#define YOKE_FORWARDED_CALLS(X) \
    X(clBuildProgram, 6) X(clCompileProgram, 9) X(clCreateBuffer, 5) X(clCreateCommandQueue, 4) \
    X(clCreateContext, 6) X(clCreateImage, 6) X(clCreateKernel, 3) X(clCreateProgramWithBinary, 7) \
    X(clCreateProgramWithIL, 4) X(clCreateProgramWithSource, 5) X(clCreateSampler, 5) \
    X(clCreateSubBuffer, 5) X(clCreateSubDevices, 5) X(clCreateUserEvent, 2) \
    X(clEnqueueBarrierWithWaitList, 4) X(clEnqueueCopyBuffer, 9) X(clEnqueueCopyBufferRect, 13) \
    X(clEnqueueCopyBufferToImage, 9) X(clEnqueueCopyImage, 9) X(clEnqueueCopyImageToBuffer, 9) \
    X(clEnqueueFillBuffer, 9) X(clEnqueueFillImage, 8) X(clEnqueueMapBuffer, 10) X(clEnqueueMapImage, 12) \
    X(clEnqueueMarkerWithWaitList, 4) X(clEnqueueMigrateMemObjects, 7) X(clEnqueueNDRangeKernel, 9) \
    X(clEnqueueReadBuffer, 9) X(clEnqueueReadBufferRect, 14) X(clEnqueueReadImage, 11) X(clEnqueueSVMMap, 8) \
    X(clEnqueueSVMMemFill, 8) X(clEnqueueSVMMemcpy, 8) X(clEnqueueSVMMigrateMem, 8) X(clEnqueueSVMUnmap, 5) \
    X(clEnqueueUnmapMemObject, 6) X(clEnqueueWriteBuffer, 9) X(clEnqueueWriteBufferRect, 14) \
    X(clEnqueueWriteImage, 11) X(clFinish, 1) X(clFlush, 1) X(clGetCommandQueueInfo, 5) \
    X(clGetContextInfo, 5) X(clGetDeviceIDs, 5) X(clGetDeviceInfo, 5) X(clGetEventInfo, 5) \
    X(clGetEventProfilingInfo, 5) X(clGetImageInfo, 5) X(clGetKernelArgInfo, 6) X(clGetKernelInfo, 5) \
    X(clGetKernelWorkGroupInfo, 6) X(clGetMemObjectInfo, 5) X(clGetPlatformInfo, 5) \
    X(clGetProgramBuildInfo, 6) X(clGetProgramInfo, 5) X(clGetSamplerInfo, 5) \
    X(clGetSupportedImageFormats, 6) X(clLinkProgram, 9) X(clReleaseCommandQueue, 1) X(clReleaseContext, 1) \
    X(clReleaseDevice, 1) X(clReleaseEvent, 1) X(clReleaseKernel, 1) X(clReleaseMemObject, 1) \
    X(clReleaseProgram, 1) X(clReleaseSampler, 1) X(clRetainCommandQueue, 1) X(clRetainContext, 1) \
    X(clRetainDevice, 1) X(clRetainEvent, 1) X(clRetainKernel, 1) X(clRetainMemObject, 1) \
    X(clRetainProgram, 1) X(clRetainSampler, 1) X(clSVMAlloc, 4) X(clSVMFree, 2) \
    X(clSetContextDestructorCallback, 3) X(clSetEventCallback, 4) X(clSetKernelArg, 4) \
    X(clSetKernelArgSVMPointer, 3) X(clSetKernelExecInfo, 4) X(clSetMemObjectDestructorCallback, 3) \
    X(clSetUserEventStatus, 2) X(clWaitForEvents, 2) X(clGetKernelSubGroupInfo, 8) \
    X(clSetProgramSpecializationConstant, 4) X(clGetExtensionFunctionAddressForPlatform, 2)
// clang-format on

namespace yoke::detail {
namespace {

template <class Function>
struct call_types;

template <class Result, class... Parameters>
struct call_types<Result(Parameters...)> {
    using result = Result;
    template <std::size_t Index>
    using parameter = std::tuple_element_t<Index, std::tuple<Parameters...>>;
};

/// The object whose driver a call goes to; null if there is none.
template <class First, class... Rest>
const void* subject_of(First first, Rest... rest) {
    if constexpr (std::is_same_v<First, cl_uint>)
        return *std::get<0>(std::tuple(rest...)); // a list of events
    else if constexpr (std::is_same_v<First, const cl_context_properties*>)
        return *std::get<1>(std::tuple(rest...)); // a list of devices
    else
        return first;
}

template <auto Entry, class Result, class... Parameters>
Result call_own_driver(Parameters... values) {
    const void* const subject = subject_of(values...);
    const auto call =
        subject != nullptr ? (*static_cast<const cl_icd_dispatch* const*>(subject))->*Entry : nullptr;
    if (call != nullptr) return call(values...);
    if constexpr (std::is_same_v<Result, cl_int>) {
        return CL_INVALID_OPERATION;
    } else {
        if constexpr (std::is_same_v<std::tuple_element_t<sizeof...(values) - 1, std::tuple<Parameters...>>,
                                     cl_int*>)
            *std::get<sizeof...(values) - 1>(std::tuple(values...)) = CL_INVALID_OPERATION;
        return Result();
    }
}

std::string& further_vendor_folder() {
    static auto* const folder = new std::string;
    return *folder;
}

std::optional<std::string> trusted_setting(const char* name) {
    return is_privileged() ? std::nullopt : environment(name);
}

void add_driver(const std::string& library, std::vector<cl_platform_id>& found) {
    const auto look_up = reinterpret_cast<void* (*)(const char*)>(
        function_in_library(library, "clGetExtensionFunctionAddress"));
    const auto list = reinterpret_cast<decltype(&::clGetPlatformIDs)>(
        look_up != nullptr ? look_up("clIcdGetPlatformIDsKHR") : nullptr);
    cl_uint count = 0;
    if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS)
        return log(log_topic::devices, "{} does not load, or offers no platform", library);
    std::vector<cl_platform_id> own(count);
    if (list(count, own.data(), nullptr) != CL_SUCCESS) return;
    for (const cl_platform_id each : own) {
        const auto ask = (*reinterpret_cast<const cl_icd_dispatch* const*>(each))->clGetPlatformInfo;
        if (peek<std::string>(ask, each, CL_PLATFORM_NAME) != own_platform_name &&
            std::ranges::count(found, each) == 0)
            found.push_back(each);
    }
}

/// `place` is a folder of .icd files, one such file, or a library.
void add_vendors(const std::string& place, std::vector<cl_platform_id>& found) {
    std::set<std::string> entries;
    std::error_code no_folder;
    for (const auto& file : std::filesystem::directory_iterator(place, no_folder))
        if (file.path().extension() == ".icd") entries.insert(file.path());
    if (no_folder && !place.ends_with(".icd")) return add_driver(place, found);
    if (no_folder) entries.insert(place);
    for (const std::string& entry : entries)
        if (const std::optional<std::string> text = read_file(entry, 64 * kib))
            add_driver(std::string(without_blanks(*text)), found);
}

std::vector<cl_platform_id> load_drivers() {
    std::vector<cl_platform_id> found;
    const std::optional<std::string> chosen = trusted_setting("YOKE_DRIVERS");
    const std::string listed = chosen ? *chosen : trusted_setting("OCL_ICD_FILENAMES").value_or("");
    for (const std::string& library : split_driver_list(listed, ':')) add_driver(library, found);
    if (chosen) return found;
    const std::string usual = trusted_setting("OPENCL_VENDOR_PATH").value_or("/etc/OpenCL/vendors");
    const std::optional<std::string> vendors = trusted_setting("OCL_ICD_VENDORS");
    add_vendors(vendors.value_or(usual), found);
    if (!vendors && !further_vendor_folder().empty()) add_vendors(further_vendor_folder(), found);
    if (found.empty()) add_vendors(usual, found); // the variables named only this platform
    return found;
}

cl_int CL_API_CALL list_own_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    static const auto* const found = new std::vector(load_drivers());
    if (platforms != nullptr)
        std::copy_n(found->begin(), std::min<std::size_t>(room, found->size()), platforms);
    if (count != nullptr) *count = static_cast<cl_uint>(found->size());
    return CL_SUCCESS;
}

/// With the layer that YOKE_DRIVER_LAYER names on top.
const cl_icd_dispatch* make_own_calls() {
    static cl_icd_dispatch direct{};
    direct.clGetPlatformIDs = list_own_platforms;
#define YOKE_ENTRY(call, count)                                                                              \
    direct.call = call_own_driver<&cl_icd_dispatch::call, call_types<decltype(::call)>::result>;
    YOKE_FORWARDED_CALLS(YOKE_ENTRY)
    const std::optional<std::string> layer = trusted_setting("YOKE_DRIVER_LAYER");
    if (!layer) return &direct;
    using starter = cl_int(CL_API_CALL*)(cl_uint, const cl_icd_dispatch*, cl_uint*, const cl_icd_dispatch**);
    const auto start = reinterpret_cast<starter>(function_in_library(*layer, "clInitLayer"));
    cl_uint entries = 0;
    const cl_icd_dispatch* layered = nullptr;
    if (start == nullptr || start(sizeof direct / sizeof(void*), &direct, &entries, &layered) != CL_SUCCESS)
        throw argument_error("YOKE_DRIVER_LAYER is '" + *layer +
                             "', which does not load as a layer; unset it");
    static cl_icd_dispatch top = direct;
    for (std::size_t i = 0; i < std::min<std::size_t>(entries, sizeof top / sizeof(void*)); ++i)
        if (void* const call = load_as<void*>(reinterpret_cast<const char*>(layered) + i * sizeof call))
            std::memcpy(reinterpret_cast<char*>(&top) + i * sizeof call, &call, sizeof call);
    return &top;
}

const cl_icd_dispatch& own_calls() {
    static const cl_icd_dispatch* const calls = make_own_calls();
    return *calls;
}

} // namespace

void set_further_vendor_folder(std::string folder) {
    further_vendor_folder() = std::move(folder);
}

} // namespace yoke::detail

#define YOKE_EACH_1(item, call) item(call, 0)
#define YOKE_EACH_2(item, call) YOKE_EACH_1(item, call), item(call, 1)
#define YOKE_EACH_3(item, call) YOKE_EACH_2(item, call), item(call, 2)
#define YOKE_EACH_4(item, call) YOKE_EACH_3(item, call), item(call, 3)
#define YOKE_EACH_5(item, call) YOKE_EACH_4(item, call), item(call, 4)
#define YOKE_EACH_6(item, call) YOKE_EACH_5(item, call), item(call, 5)
#define YOKE_EACH_7(item, call) YOKE_EACH_6(item, call), item(call, 6)
#define YOKE_EACH_8(item, call) YOKE_EACH_7(item, call), item(call, 7)
#define YOKE_EACH_9(item, call) YOKE_EACH_8(item, call), item(call, 8)
#define YOKE_EACH_10(item, call) YOKE_EACH_9(item, call), item(call, 9)
#define YOKE_EACH_11(item, call) YOKE_EACH_10(item, call), item(call, 10)
#define YOKE_EACH_12(item, call) YOKE_EACH_11(item, call), item(call, 11)
#define YOKE_EACH_13(item, call) YOKE_EACH_12(item, call), item(call, 12)
#define YOKE_EACH_14(item, call) YOKE_EACH_13(item, call), item(call, 13)
#define YOKE_PARAMETER(call, index) yoke::detail::call_types<decltype(call)>::parameter<index> value_##index
#define YOKE_VALUE(call, index) value_##index
#define YOKE_FORWARD(call, count)                                                                            \
    yoke::detail::call_types<decltype(call)>::result call(YOKE_EACH_##count(YOKE_PARAMETER, call)) {         \
        return yoke::detail::own_calls().call(YOKE_EACH_##count(YOKE_VALUE, call));                          \
    }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
YOKE_FORWARD(clGetPlatformIDs, 3)
YOKE_FORWARDED_CALLS(YOKE_FORWARD)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
