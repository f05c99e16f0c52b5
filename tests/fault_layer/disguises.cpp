/// Changes what devices say of themselves.
#include "fault_layer/state.hpp"

#include <array>

namespace yoke::test::faults {
namespace {

cl_int get_device_info(cl_device_id device, cl_device_info name, std::size_t room, void* out,
                       std::size_t* size) {
    {
        const locked_state state;
        const auto& info = state->devices[device].info;
        if (const auto found = info.find(name); found != info.end())
            return answer(found->second.data(), found->second.size(), room, out, size);
    }
    return driver.clGetDeviceInfo(device, name, room, out, size);
}

std::string extensions_of(cl_device_id device) {
    std::array<char, 16384> text{};
    get_device_info(device, CL_DEVICE_EXTENSIONS, text.size(), text.data(), nullptr);
    return text.data();
}

void add_extension(cl_device_id device, const char* extension) {
    for (cl_device_id each : meant_by(device))
        set_info(each, CL_DEVICE_EXTENSIONS, extensions_of(each) + " " + extension);
}

} // namespace

cl_device_type shown_type(cl_device_id device) {
    cl_device_type type = 0;
    get_device_info(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
    return type;
}

void set_info_bytes(cl_device_id device, cl_device_info name, const std::string& bytes) {
    change_devices(device, [&](device_state& record) { record.info[name] = bytes; });
}

void pose_as_discrete_gpu(cl_device_id device) {
    set_info(device, CL_DEVICE_TYPE, cl_device_type{CL_DEVICE_TYPE_GPU});
    set_info(device, CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool{CL_FALSE});
}

void pose_as_rocm_card(cl_device_id device, const std::string& board, unsigned char bus) {
    pose_as_discrete_gpu(device);
    add_extension(device, "cl_amd_device_attribute_query");
    set_info(device, CL_DEVICE_NAME, "gfx1100");
    set_info(device, CL_DEVICE_VENDOR, "Advanced Micro Devices, Inc.");
    set_info(device, CL_DEVICE_BOARD_NAME_AMD, board);
    set_info(device, CL_DEVICE_UUID_KHR, std::array<cl_uchar, CL_UUID_SIZE_KHR>{});
    set_info(device, CL_DEVICE_PCI_BUS_INFO_KHR, cl_device_pci_bus_info_khr{});
    // A word that is 1 for PCI Express, 17 unused bytes, and then the bus, the device and the function.
    std::array<cl_uchar, 24> topology{1};
    topology[21] = bus;
    set_info(device, CL_DEVICE_TOPOLOGY_AMD, topology);
}

void set_uuid(cl_device_id device, unsigned char byte) {
    add_extension(device, "cl_khr_device_uuid");
    set_info_bytes(device, CL_DEVICE_UUID_KHR, std::string(CL_UUID_SIZE_KHR, static_cast<char>(byte)));
}

void set_pci_address(cl_device_id device, cl_uint domain, cl_uint bus) {
    add_extension(device, "cl_khr_pci_bus_info");
    set_info(device, CL_DEVICE_PCI_BUS_INFO_KHR, cl_device_pci_bus_info_khr{domain, bus, 0, 0});
}

void hide_fp64(cl_device_id device) {
    constexpr std::string_view fp64 = "cl_khr_fp64";
    for (cl_device_id each : meant_by(device)) {
        std::string extensions = extensions_of(each);
        if (const auto at = extensions.find(fp64); at != std::string::npos) extensions.erase(at, fp64.size());
        set_info(each, CL_DEVICE_EXTENSIONS, extensions);
    }
    set_info(device, CL_DEVICE_DOUBLE_FP_CONFIG, cl_device_fp_config{0});
    set_info(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, cl_uint{0});
    set_info(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, cl_uint{0});
}

void install_disguises(cl_icd_dispatch& table) {
    table.clGetDeviceInfo = get_device_info;
}

} // namespace yoke::test::faults
