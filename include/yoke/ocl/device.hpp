#pragma once

#include "yoke/ocl/handle.hpp"

#include <string_view>

namespace yoke::ocl {

class platform;

/// A version of OpenCL, such as {1, 2}.
struct api_version {
    int major = 0;
    int minor = 0;
    friend auto operator<=>(const api_version&, const api_version&) = default;
};

/// A device or a sub-device.
class YOKE_API device : public handle<device, cl_device_id> { // NOLINT(bugprone-exception-escape)
public:
    std::string name() const { return info<CL_DEVICE_NAME>(); }
    std::string vendor() const { return info<CL_DEVICE_VENDOR>(); }
    cl_device_type type() const { return info<CL_DEVICE_TYPE>(); }
    api_version version() const;
    ocl::platform platform() const;

    std::vector<std::string> extensions() const;
    bool has_extension(std::string_view name) const;

    /// The CL_DEVICE_SVM_* bits; none before OpenCL 2.0.
    cl_bitfield svm_capabilities() const;

    /// The device that this one was cut from, or a null device.
    device parent() const;

    /// As many sub-devices of `compute_units` each as fit.
    std::vector<device> partition_equally(unsigned compute_units) const;
    /// One sub-device for each count of compute units.
    std::vector<device> partition_by_counts(const std::vector<unsigned>& compute_units) const;
    /// One sub-device for each NUMA node or cache that `domain` names.
    std::vector<device> partition_by_affinity(cl_device_affinity_domain domain) const;
};

} // namespace yoke::ocl
