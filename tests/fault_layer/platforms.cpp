/// Hides real platforms and adds invented ones.
#include "fault_layer/state.hpp"

#include <algorithm>
#include <array>
#include <optional>

namespace yoke::test::faults {
namespace {

std::vector<cl_platform_id> real_platforms() {
    cl_uint count = 0;
    if (driver.clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS) return {};
    std::vector<cl_platform_id> platforms(count);
    driver.clGetPlatformIDs(count, platforms.data(), nullptr);
    return platforms;
}

std::vector<cl_device_id> real_devices(cl_platform_id platform) {
    cl_uint count = 0;
    if (driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) return {};
    std::vector<cl_device_id> devices(count);
    driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
    return devices;
}

cl_platform_id pocl() {
    for (cl_platform_id platform : real_platforms()) {
        std::array<char, 256> name{};
        driver.clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
        if (std::string_view(name.data()) == "Portable Computing Language") return platform;
    }
    return nullptr;
}

cl_platform_id handle_of(added_platform& platform) {
    return reinterpret_cast<cl_platform_id>(&platform);
}

std::optional<added_platform> find_added(cl_platform_id platform) {
    const locked_state state;
    for (added_platform& added : state->platforms)
        if (handle_of(added) == platform) return added;
    return std::nullopt;
}

template <class Handle>
cl_int answer_list(const std::vector<Handle>& list, cl_uint room, Handle* out, cl_uint* count,
                   cl_int if_none) {
    if (out != nullptr) std::copy_n(list.begin(), std::min<std::size_t>(room, list.size()), out);
    if (count != nullptr) *count = static_cast<cl_uint>(list.size());
    return list.empty() ? if_none : CL_SUCCESS;
}

cl_int get_platform_ids(cl_uint room, cl_platform_id* out, cl_uint* count) {
    std::vector<cl_platform_id> platforms = real_platforms();
    cl_platform_id kept = pocl();
    const locked_state state;
    if (!state->shows_every_platform) std::erase_if(platforms, [&](auto each) { return each != kept; });
    for (added_platform& added : state->platforms) platforms.push_back(handle_of(added));
    return answer_list(platforms, room, out, count, CL_PLATFORM_NOT_FOUND_KHR);
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, std::size_t room, void* out,
                         std::size_t* size) {
    const auto added = find_added(platform);
    if (added && name == CL_PLATFORM_NAME)
        return answer(added->name.c_str(), added->name.size() + 1, room, out, size);
    return driver.clGetPlatformInfo(added ? pocl() : platform, name, room, out, size);
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* out,
                      cl_uint* count) {
    const auto added = find_added(platform);
    std::vector<cl_device_id> devices = added ? added->devices : real_devices(platform);
    std::erase_if(devices, [&](cl_device_id device) {
        return platform_of(device) != platform || (shown_type(device) & type) == 0;
    });
    return answer_list(devices, room, out, count, CL_DEVICE_NOT_FOUND);
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          void (*notify)(const char*, const void*, std::size_t, void*), void* data,
                          cl_int* status) {
    std::vector<cl_context_properties> real;
    for (const cl_context_properties* pair = properties; pair != nullptr && *pair != 0; pair += 2) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): context properties hold handles as integers
        auto* const value = reinterpret_cast<cl_platform_id>(pair[1]);
        const bool added = *pair == CL_CONTEXT_PLATFORM && find_added(value);
        real.insert(real.end(), {*pair, added ? reinterpret_cast<cl_context_properties>(pocl()) : pair[1]});
    }
    real.push_back(0);
    return driver.clCreateContext(properties == nullptr ? nullptr : real.data(), count, devices, notify, data,
                                  status);
}

} // namespace

bool found_pocl() {
    return pocl() != nullptr;
}

cl_device_id device(std::size_t position) {
    return real_devices(pocl()).at(position);
}

std::vector<cl_device_id> meant_by(cl_device_id device) {
    if (device != nullptr) return {device};
    std::vector<cl_device_id> all;
    for (cl_platform_id platform : real_platforms())
        for (cl_device_id each : real_devices(platform)) all.push_back(each);
    return all;
}

cl_platform_id platform_of(cl_device_id device) {
    cl_platform_id platform = nullptr;
    driver.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, nullptr);
    const locked_state state;
    for (added_platform& added : state->platforms)
        if (std::ranges::count(added.devices, device) != 0) platform = handle_of(added);
    return platform;
}

cl_platform_id add_platform(const std::string& name, const std::vector<cl_device_id>& devices) {
    cl_platform_id added = handle_of(locked_state()->platforms.emplace_back(added_platform{name, devices}));
    for (cl_device_id device : devices) set_info(device, CL_DEVICE_PLATFORM, added);
    return added;
}

void show_every_platform() {
    locked_state()->shows_every_platform = true;
}

void install_platforms(cl_icd_dispatch& table) {
    table.clGetPlatformIDs = get_platform_ids;
    table.clGetPlatformInfo = get_platform_info;
    table.clGetDeviceIDs = get_device_ids;
    table.clCreateContext = create_context;
}

} // namespace yoke::test::faults
