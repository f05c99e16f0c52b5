#include "discover/device_facts.hpp"

#include "os/machine.hpp"
#include "yoke/ocl/platform.hpp"

#include <CL/cl_ext.h>
#include <fmt/core.h>

#include <algorithm>

namespace yoke::detail {
namespace {

/// Drivers pad some names with spaces.
std::string without_padding(const std::string& text) {
    const std::size_t begin = text.find_first_not_of(' ');
    return begin == std::string::npos ? "" : text.substr(begin, text.find_last_not_of(' ') + 1 - begin);
}

sub_group_facts sub_groups_of(const ocl::device& device, const device_facts& facts) {
    constexpr cl_device_info preferred_multiple = 0x1067; // of OpenCL 3.0
    constexpr cl_device_info intel_sizes = 0x4108;
    sub_group_facts found;
    if (!facts.has_extension("cl_intel_subgroups")) { // That one also serves OpenCL C 1.2.
        if (!facts.has_extension("cl_khr_subgroups") || device.version().major < 2) return {};
        found.option = device.version().major == 2 ? "-cl-std=CL2.0" : "-cl-std=CL3.0";
    }
    if (facts.has_extension("cl_intel_required_subgroup_size"))
        found.sizes = device.find_info<std::vector<std::size_t>>(intel_sizes).value_or(found.sizes);
    found.likely_size =
        std::max<std::size_t>(device.find_info<std::size_t>(preferred_multiple).value_or(32), 1);
    return found;
}

device_kind kind_of(cl_device_type type, const device_facts& facts) {
    switch (type & ~cl_device_type{CL_DEVICE_TYPE_DEFAULT}) {
    case CL_DEVICE_TYPE_CPU:
        return device_kind::cpu;
    case CL_DEVICE_TYPE_GPU:
        return facts.unified_memory ? device_kind::integrated_gpu : device_kind::discrete_gpu;
    case CL_DEVICE_TYPE_ACCELERATOR:
        return device_kind::accelerator;
    default:
        return device_kind::other;
    }
}

std::string uuid_of(const ocl::device& device) {
    using uuid = std::array<unsigned char, CL_UUID_SIZE_KHR>;
    const uuid bytes = device.find_info<uuid>(CL_DEVICE_UUID_KHR).value_or(uuid{});
    if (bytes == uuid{}) return {};
    std::string text;
    for (std::size_t i = 0; i < bytes.size(); ++i)
        text += fmt::format("{}{:02x}", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", bytes[i]);
    return text;
}

constexpr std::string_view amd_queries = "cl_amd_device_attribute_query";

/// AMD's own query leaves out the domain, which the system can tell unless several of its cards would fit.
std::string amd_pci_address_of(const ocl::device& device) {
    struct topology { // laid out as cl_device_topology_amd, which not all headers have
        cl_uint type;
        std::array<cl_uchar, 17> unused;
        cl_uchar bus, slot, function;
    };
    constexpr cl_uint pci_express = 1;
    const topology at = device.find_info<topology>(CL_DEVICE_TOPOLOGY_AMD).value_or(topology{});
    if (at.type != pci_express) return {};
    const std::string place = fmt::format("{:02x}:{:02x}.{:x}", at.bus, at.slot, at.function);
    const std::vector<std::string> fitting = pci_devices_at(place, "0x1002");
    if (fitting.empty()) return place == "00:00.0" ? "" : "0000:" + place;
    return fitting.size() == 1 ? fitting.front() : "";
}

std::string pci_address_of(const ocl::device& device, const device_facts& facts) {
    using address = std::array<cl_uint, 4>; // laid out as cl_device_pci_bus_info_khr
    const address at = device.find_info<address>(CL_DEVICE_PCI_BUS_INFO_KHR).value_or(address{});
    if (at != address{}) return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", at[0], at[1], at[2], at[3]);
    return facts.has_extension(amd_queries) ? amd_pci_address_of(device) : "";
}

void read_limits(const ocl::device& device, device_facts& facts) {
    facts.compute_units = std::max(device.info<CL_DEVICE_MAX_COMPUTE_UNITS>(), 1U);
    facts.clock = device.info<CL_DEVICE_MAX_CLOCK_FREQUENCY>();
    facts.global_memory = device.info<CL_DEVICE_GLOBAL_MEM_SIZE>();
    facts.max_allocation = device.info<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
    facts.local_memory = device.info<CL_DEVICE_LOCAL_MEM_SIZE>();
    facts.max_constant_buffer = device.info<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>();
    facts.max_parameter_size = device.info<CL_DEVICE_MAX_PARAMETER_SIZE>();
    facts.alignment = std::max(device.info<CL_DEVICE_MEM_BASE_ADDR_ALIGN>() / 8, 1U); // given in bits
    facts.max_work_group = std::max<std::size_t>(device.info<CL_DEVICE_MAX_WORK_GROUP_SIZE>(), 1);
    const std::vector<std::size_t> items = device.info<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
    std::copy_n(items.begin(), std::min(items.size(), facts.max_work_items.size()),
                facts.max_work_items.begin());
}

} // namespace

bool device_facts::has_extension(std::string_view extension) const {
    return std::ranges::find(extensions, extension) != extensions.end();
}

std::string full_name_of(const ocl::device& device) {
    std::string name = without_padding(device.name());
    if (!device.has_extension(amd_queries)) return name;
    const std::string board =
        without_padding(device.find_info<std::string>(CL_DEVICE_BOARD_NAME_AMD).value_or(""));
    return board.empty() || board == name ? name : fmt::format("{} ({})", board, name);
}

device_facts facts_of(const ocl::device& device) {
    const ocl::platform platform = device.platform();
    device_facts facts{.name = full_name_of(device),
                       .vendor = without_padding(device.vendor()),
                       .platform = without_padding(platform.name()),
                       .platform_vendor = without_padding(platform.vendor()),
                       .platform_version = platform.info<CL_PLATFORM_VERSION>(),
                       .driver_version = without_padding(device.info<CL_DRIVER_VERSION>()),
                       .platform_id = reinterpret_cast<std::uintptr_t>(platform.get()),
                       .extensions = device.extensions()};
    // OpenCL 2.0 deprecated this query, so a driver may refuse it.
    facts.unified_memory = device.find_info<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY).value_or(0) != 0;
    facts.kind = kind_of(device.type(), facts);
    facts.fp64 = facts.has_extension("cl_khr_fp64"); // the specification requires it wherever double works
    facts.svm = device.svm_capabilities() != 0;
    facts.flushes_subnormals = (device.info<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_DENORM) == 0;
    read_limits(device, facts);
    facts.sub_groups = sub_groups_of(device, facts);
    if (facts.has_extension("cl_nv_device_attribute_query"))
        facts.nvidia_compute_capability =
            10 * device.find_info<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV).value_or(0) +
            device.find_info<cl_uint>(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV).value_or(0);
    if (device.parent()) return facts; // a sub-device would report the identity of the whole
    facts.is_host_cpu = facts.kind == device_kind::cpu && facts.unified_memory;
    facts.uuid = uuid_of(device);
    facts.pci = pci_address_of(device, facts);
    return facts;
}

} // namespace yoke::detail
