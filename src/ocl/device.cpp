#include "yoke/ocl/device.hpp"

#include "base/fail.hpp"
#include "ocl/call.hpp"
#include "ocl/support.hpp"

#include <algorithm>

namespace yoke::ocl {
namespace {

/// `request` is a scheme, named in words by `need`, and its values.
std::vector<device> partition(const device& whole, std::string_view need,
                              std::vector<cl_device_partition_property> request) {
    detail::require_version("clCreateSubDevices", whole, {1, 2});
    const auto schemes = whole.info<CL_DEVICE_PARTITION_PROPERTIES>();
    if (std::ranges::find(schemes, request.front()) == schemes.end())
        detail::refuse_call("clCreateSubDevices", need, detail::describe_handle(whole.get()));

    request.push_back(0);
    cl_uint count = 0;
    YOKE_CL_CALL(clCreateSubDevices, whole.get(), request.data(), 0U, nullptr, &count);
    std::vector<cl_device_id> raws(count);
    std::vector<device> sub_devices;
    sub_devices.reserve(count);
    YOKE_CL_CALL(clCreateSubDevices, whole.get(), request.data(), count, raws.data(), nullptr);
    for (const cl_device_id raw : raws) sub_devices.push_back(device::take(raw));
    return sub_devices;
}

} // namespace

api_version device::version() const {
    return detail::parse_api_version(info<CL_DEVICE_VERSION>());
}

platform device::platform() const {
    return platform::take(info<CL_DEVICE_PLATFORM>());
}

std::vector<std::string> device::extensions() const {
    return detail::split_driver_list(info<CL_DEVICE_EXTENSIONS>(), ' ');
}

bool device::has_extension(std::string_view name) const {
    const std::vector<std::string> all = extensions();
    return std::ranges::find(all, name) != all.end();
}

cl_bitfield device::svm_capabilities() const {
    if (version() < api_version{2, 0}) return 0;
    return find_info<cl_bitfield>(CL_DEVICE_SVM_CAPABILITIES).value_or(0);
}

device device::parent() const {
    return version() < api_version{1, 2} ? device() : retain(info<CL_DEVICE_PARENT_DEVICE>());
}

std::vector<device> device::partition_equally(unsigned compute_units) const {
    if (compute_units == 0) detail::fail<argument_error>("a sub-device needs at least 1 compute unit, not 0");
    return partition(*this, "equal partitions", {CL_DEVICE_PARTITION_EQUALLY, compute_units});
}

std::vector<device> device::partition_by_counts(const std::vector<unsigned>& compute_units) const {
    // A zero would end the driver's list early.
    if (compute_units.empty() || std::ranges::find(compute_units, 0U) != compute_units.end())
        detail::fail<argument_error>("partition_by_counts needs one or more counts, each of at least 1");
    std::vector<cl_device_partition_property> request{CL_DEVICE_PARTITION_BY_COUNTS};
    request.insert(request.end(), compute_units.begin(), compute_units.end());
    request.push_back(CL_DEVICE_PARTITION_BY_COUNTS_LIST_END);
    return partition(*this, "partitions by counts", std::move(request));
}

std::vector<device> device::partition_by_affinity(cl_device_affinity_domain domain) const {
    return partition(
        *this, "partitions by affinity",
        {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, static_cast<cl_device_partition_property>(domain)});
}

} // namespace yoke::ocl
