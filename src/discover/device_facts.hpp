#pragma once

#include "yoke/discover/device_kind.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::ocl {
class device;
}

namespace yoke::detail {

/// What a device offers of sub-groups.
struct sub_group_facts {
    std::size_t likely_size = 0;    ///< 0 if it has none. A compiler may choose another for each kernel.
    std::vector<std::size_t> sizes; ///< Those that a kernel may require.
    std::string option;             ///< For a build that uses them.
};

/// What a driver says of a device, as plain data. Memory sizes and the alignment are in bytes.
struct device_facts {
    std::string name; ///< See `full_name_of`.
    std::string vendor;
    std::string platform;
    std::string platform_vendor;
    std::string platform_version;
    std::string driver_version;
    std::uintptr_t platform_id = 0; ///< Tells platforms apart within this process; their names may not.

    device_kind kind = device_kind::other;
    bool is_host_cpu = false; ///< The whole processor that this process runs on, so never a sub-device.
    bool unified_memory = false;
    bool fp64 = false;
    bool svm = false;
    bool flushes_subnormals = false; ///< Of `float`. OpenCL does not allow it for `double`.

    std::size_t compute_units = 1;
    std::size_t clock = 0; ///< In MHz; 0 if the driver does not know.
    std::size_t global_memory = 0;
    std::size_t max_allocation = 0;
    std::size_t local_memory = 0;
    std::size_t max_constant_buffer = 0;
    std::size_t max_parameter_size = 0;
    std::size_t alignment = 1;
    std::size_t max_work_group = 1;
    std::array<std::size_t, 3> max_work_items{1, 1, 1};
    unsigned nvidia_compute_capability = 0; ///< 90 for 9.0; 0 if the device reports none.
    sub_group_facts sub_groups;

    std::string uuid; ///< Lower-case 8-4-4-4-12 hex digits; empty if unknown, all zeros or a sub-device's.
    std::string pci;  ///< As in "0000:3b:00.0"; empty in the same cases.
    std::vector<std::string> extensions;

    bool has_extension(std::string_view extension) const;

    /// The most work-items in a group of one dimension.
    std::size_t longest_group() const { return std::min(max_work_group, max_work_items[0]); }

    /// Other drivers for NVIDIA's cards may report the compute capability too.
    bool has_nvidias_driver() const {
        return nvidia_compute_capability != 0 && platform.starts_with("NVIDIA");
    }
};

/// The device's name. AMD's drivers give only that of the chip, so there it is "AMD Radeon PRO W7800
/// (gfx1100)".
std::string full_name_of(const ocl::device& device);

/// Asks the driver. Makes no context.
device_facts facts_of(const ocl::device& device);

} // namespace yoke::detail
