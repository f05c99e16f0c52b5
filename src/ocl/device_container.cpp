#include "yoke/ocl/device_container.hpp"

#include "base/fail.hpp"
#include "ocl/call.hpp"
#include "yoke/ocl/platform.hpp"

#include <mutex>

namespace yoke::detail {

class device_list {
public:
    std::mutex mutex;
    std::optional<std::vector<ocl::device>> devices; ///< Never changed once set.
};

namespace {

std::vector<cl_device_id> ask_for_devices(cl_platform_id owner) {
    ocl::platforms(); // a raw platform from the application may not have been asked before
    refuse_during_exit("clGetDeviceIDs");
    cl_uint count = 0;
    const cl_int code = clGetDeviceIDs(owner, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    if (code == CL_DEVICE_NOT_FOUND) return {};
    if (code != CL_SUCCESS) fail_cl(code, "clGetDeviceIDs", describe_handle(owner));
    std::vector<cl_device_id> raws(count);
    if (count > 0) YOKE_CL_CALL(clGetDeviceIDs, owner, CL_DEVICE_TYPE_ALL, count, raws.data(), nullptr);
    return raws;
}

template <class Raw>
std::vector<cl_device_id> ask_for_devices(Raw owner) {
    const cl_uint name = std::same_as<Raw, cl_context> ? CL_CONTEXT_DEVICES : CL_PROGRAM_DEVICES;
    return read_info<std::vector<cl_device_id>>(
        [&](std::size_t size, void* value) { return handle_calls<Raw>::query(owner, name, size, value); });
}

} // namespace

std::shared_ptr<device_list> make_device_list() {
    return std::make_shared<device_list>();
}

template <class Raw>
const std::vector<ocl::device>& listed_devices(device_list* list, Raw owner) {
    if (!owner) fail<argument_error>("{} has no devices", describe_handle(owner));
    const std::lock_guard lock(list->mutex);
    if (!list->devices) {
        std::vector<ocl::device> devices;
        for (const cl_device_id raw : ask_for_devices(owner)) devices.push_back(ocl::device::retain(raw));
        list->devices = std::move(devices);
    }
    return *list->devices;
}

template <class Raw>
ocl::device listed_device_at(device_list* list, Raw owner, std::size_t index) {
    const std::vector<ocl::device>& devices = listed_devices(list, owner);
    if (index >= devices.size())
        fail<argument_error>("device index {} is out of range: the count is {} for {}", index, devices.size(),
                             describe_handle(owner));
    return devices[index];
}

template YOKE_API const std::vector<ocl::device>& listed_devices(device_list*, cl_platform_id);
template YOKE_API const std::vector<ocl::device>& listed_devices(device_list*, cl_context);
template YOKE_API const std::vector<ocl::device>& listed_devices(device_list*, cl_program);
template YOKE_API ocl::device listed_device_at(device_list*, cl_platform_id, std::size_t);
template YOKE_API ocl::device listed_device_at(device_list*, cl_context, std::size_t);
template YOKE_API ocl::device listed_device_at(device_list*, cl_program, std::size_t);

} // namespace yoke::detail
