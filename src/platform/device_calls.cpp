/// What the platform and its device say of themselves.
#include "ocl/support.hpp"
#include "platform/commands.hpp"
#include "platform/device_extensions.hpp"
#include "platform/team_device.hpp"
#include "yoke/base/version.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

namespace yoke::detail::icd {
namespace {

cl_name_version named_version(std::string_view name, cl_version number) {
    cl_name_version made{number, {}};
    name.copy(made.name, sizeof made.name - 1);
    return made;
}

answer extension_text(const std::vector<std::string>& names) {
    std::string text;
    for (const std::string& name : names) text.append(text.empty() ? "" : " ").append(name);
    return text;
}

answer extension_versions(const std::vector<std::string>& names) {
    std::vector<cl_name_version> list;
    list.reserve(names.size());
    for (const std::string& name : names) list.push_back(named_version(name, CL_MAKE_VERSION(1, 0, 0)));
    return list;
}

answer version_text() {
    return fmt::format("OpenCL 3.0 yoke {}", version());
}

void require_platform(cl_platform_id platform) {
    require(platform == nullptr || platform == the_platform(), CL_INVALID_PLATFORM);
}

answer platform_info(cl_platform_id platform, cl_platform_info name) {
    require_platform(platform);
    switch (name) {
    case CL_PLATFORM_PROFILE:
        return std::string("FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return version_text();
    case CL_PLATFORM_NUMERIC_VERSION:
        return cl_version{CL_MAKE_VERSION(3, 0, 0)};
    case CL_PLATFORM_NAME:
        return std::string(own_platform_name);
    case CL_PLATFORM_VENDOR:
        return std::string("The yoke project");
    case CL_PLATFORM_EXTENSIONS:
        return extension_text({"cl_khr_icd"});
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return extension_versions({"cl_khr_icd"});
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return cl_ulong{1};
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return std::string("YOKE");
    default:
        throw refusal{CL_INVALID_VALUE};
    }
}

cl_device_type type_of_lead() {
    return team_device::get().lead->device().type() & ~cl_device_type{CL_DEVICE_TYPE_DEFAULT};
}

void list_devices_of(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                     cl_uint* count) {
    require_platform(platform);
    require(type == CL_DEVICE_TYPE_ALL || (type != 0 && type < 2 * CL_DEVICE_TYPE_CUSTOM),
            CL_INVALID_DEVICE_TYPE);
    require(devices != nullptr ? room > 0 : count != nullptr, CL_INVALID_VALUE);
    const bool is_found =
        team_device::find() != nullptr && (type & (CL_DEVICE_TYPE_DEFAULT | type_of_lead())) != 0;
    if (count != nullptr) *count = is_found ? 1 : 0;
    require(is_found, CL_DEVICE_NOT_FOUND);
    if (devices != nullptr) *devices = the_device();
}

answer language_features(const ocl::device& lead) {
    auto list = lead.find_info<std::vector<cl_name_version>>(CL_DEVICE_OPENCL_C_FEATURES)
                    .value_or(std::vector{named_version("__opencl_c_int64", CL_MAKE_VERSION(3, 0, 0))});
    std::erase_if(list, [](const cl_name_version& each) { return !is_passed_feature(each.name); });
    return list;
}

/// To list OpenCL C 2.0 is to claim pipes and queues on the device. A lead that has no later one keeps it.
answer language_versions(const ocl::device& lead) {
    const auto named = [](cl_uint minor) { return named_version("OpenCL C", CL_MAKE_VERSION(1, minor, 0)); };
    auto list = lead.find_info<std::vector<cl_name_version>>(CL_DEVICE_OPENCL_C_ALL_VERSIONS)
                    .value_or(std::vector{named(0), named(1), named(2)});
    const auto major_of = [](const cl_name_version& each) { return CL_VERSION_MAJOR(each.version); };
    if (std::ranges::count(list, 3U, major_of) > 0)
        std::erase_if(list, [&](const cl_name_version& each) { return major_of(each) == 2; });
    return list;
}

answer spirv_versions(const ocl::device& lead) {
    std::vector<cl_name_version> list;
    if (!has_spirv()) return list;
    for (const std::string& each : split_driver_list(*lead.find_info<std::string>(CL_DEVICE_IL_VERSION), ' '))
        if (cl_uint major = 0, minor = 0; std::sscanf(each.c_str(), "SPIR-V_%u.%u", &major, &minor) == 2)
            list.push_back(named_version("SPIR-V", CL_MAKE_VERSION(major, minor, 0)));
    return list;
}

/// The least that OpenCL 3.0 allows, for a lead that is older than the query.
answer least_answer(cl_device_info name) {
    switch (name) {
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
        return cl_bitfield{CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP};
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
        return cl_bitfield{CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                           CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP};
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return std::size_t{1};
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
        return std::size_t{0};
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
        return cl_uint{0};
    default:
        throw refusal{CL_INVALID_VALUE};
    }
}

/// The name and vendor are among these, as libraries choose their tuning by them.
answer answer_of_lead(const worker_state& lead, cl_device_info name) {
    const bool is_core = name >= CL_DEVICE_TYPE && name <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED;
    require(is_core || is_query_of_extension(name), CL_INVALID_VALUE);
    const auto bytes = lead.device().find_info<std::vector<char>>(name);
    return bytes ? answer(*bytes) : least_answer(name);
}

answer device_info(cl_device_id device, cl_device_info name) {
    require_device(device);
    const team_device& all = team_device::get();
    switch (name) {
    case CL_DEVICE_TYPE:
        return type_of_lead();
    case CL_DEVICE_PLATFORM:
        return the_platform();
    case CL_DEVICE_VERSION:
        return version_text();
    case CL_DEVICE_NUMERIC_VERSION:
        return cl_version{CL_MAKE_VERSION(3, 0, 0)};
    case CL_DRIVER_VERSION: // applications key their caches of binaries on it
        return fmt::format("{} yoke {}", all.lead->facts().driver_version, version());
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
        return std::string("v0000-01-01-00");
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return cl_ulong{all.sizes.all_memory()};
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return cl_ulong{all.sizes.tell_largest_buffer()};
    case CL_DEVICE_EXTENSIONS:
        return extension_text(device_extensions());
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return extension_versions(device_extensions());
    case CL_DEVICE_OPENCL_C_FEATURES:
        return language_features(all.lead->device());
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return language_versions(all.lead->device());
    case CL_DEVICE_IL_VERSION:
        return has_spirv() ? answer_of_lead(*all.lead, name) : std::string();
    case CL_DEVICE_ILS_WITH_VERSION:
        return spirv_versions(all.lead->device());
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
        return has_sub_groups() ? answer_of_lead(*all.lead, name) : cl_uint{0};
    case CL_DEVICE_EXECUTION_CAPABILITIES:
        return cl_bitfield{CL_EXEC_KERNEL};
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
        return queue_object::known_properties;
    case CL_DEVICE_PARENT_DEVICE:
        return cl_device_id{};
    case CL_DEVICE_REFERENCE_COUNT:
        return cl_uint{1};
    case CL_DEVICE_PARTITION_PROPERTIES:
        return cl_device_partition_property{0};
    case CL_DEVICE_BUILT_IN_KERNELS:
        return std::string();
    case CL_DEVICE_PARTITION_TYPE:
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
        return std::vector<char>();
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
    case CL_DEVICE_SVM_CAPABILITIES:
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
        return cl_bitfield{0};
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
    case CL_DEVICE_PIPE_SUPPORT:
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
        return cl_uint{0};
    default:
        return answer_of_lead(*all.lead, name);
    }
}

void read_host_timer(cl_device_id device, cl_ulong* host) {
    require_device(device);
    require(host != nullptr, CL_INVALID_VALUE);
    *host = trace_now();
}

void read_both_timers(cl_device_id device, cl_ulong* own, cl_ulong* host) {
    read_host_timer(device, host);
    require(own != nullptr, CL_INVALID_VALUE);
    *own = *host;
}

/// That is only a hint.
void unload_compiler(cl_platform_id platform) {
    require(platform == the_platform(), CL_INVALID_PLATFORM);
}

} // namespace

void add_device_calls(cl_icd_dispatch& table) {
    table.clGetPlatformInfo = c_call<platform_info>;
    table.clGetDeviceIDs = c_call<list_devices_of>;
    table.clGetDeviceInfo = c_call<device_info>;
    table.clRetainDevice = table.clReleaseDevice = c_call<require_device>;
    table.clRetainDeviceEXT = table.clReleaseDeviceEXT = c_call<require_device>;
    table.clGetHostTimer = c_call<read_host_timer>;
    table.clGetDeviceAndHostTimer = c_call<read_both_timers>;
    table.clUnloadPlatformCompiler = c_call<unload_compiler>;
    table.clUnloadCompiler = [] { return CL_SUCCESS; };
}

} // namespace yoke::detail::icd
