#include "fault_layer/assembler.hpp"

#include "fault_layer/state.hpp"

#include <atomic>
#include <cstring>

namespace yoke::test::faults {
namespace {

std::atomic<bool> misassembles = false;

bool has_kernel_without_parameters(cl_program program) {
    cl_uint count = 0;
    driver.clCreateKernelsInProgram(program, 0, nullptr, &count);
    std::vector<cl_kernel> kernels(count);
    if (count == 0 || driver.clCreateKernelsInProgram(program, count, kernels.data(), nullptr) != CL_SUCCESS)
        return false;
    bool found = false;
    for (cl_kernel kernel : kernels) {
        cl_uint parameters = 0;
        driver.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof parameters, &parameters, nullptr);
        driver.clReleaseKernel(kernel);
        found = found || parameters == 0;
    }
    return found;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                     void (*notify)(cl_program, void*), void* data) {
    cl_device_id device = device_of(program);
    std::string own = options != nullptr ? options : "";
    if (locked_state()->devices[device].flushes_subnormals) own += " -cl-denorms-are-zero";
    // Launches on a PoCL that hides its version take no turns, so its code must differ from its neighbours'.
    if (locked_state()->devices[device].info.contains(CL_DRIVER_VERSION)) own += " -DYOKE_TEST_DISGUISED";
    if (!own.empty()) options = own.c_str();
    const cl_int status = driver.clBuildProgram(program, count, devices, options, notify, data);
    if (!misassembles || status != CL_SUCCESS) return status;
    const bool describes = options != nullptr && std::strstr(options, "-cl-kernel-arg-info") != nullptr;
    const bool fails = describes && has_kernel_without_parameters(program);
    if (const locked_state state; live_object* record = state.find(program)) {
        record->is_described = describes;
        record->is_misassembled = fails;
    }
    return fails ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

live_object record_of(cl_program program) {
    const locked_state state;
    const live_object* record = state.find(program);
    return record != nullptr ? *record : live_object();
}

cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info name, std::size_t room,
                      void* out, std::size_t* size) {
    if (name != CL_PROGRAM_BUILD_LOG || !record_of(program).is_misassembled)
        return driver.clGetProgramBuildInfo(program, device, name, room, out, size);
    const std::string log = "ptxas application ptx input, line 27; fatal   : Parsing error near '}'";
    return answer(log.c_str(), log.size() + 1, room, out, size);
}

cl_int get_arg_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, std::size_t room, void* out,
                    std::size_t* size) {
    cl_program program = nullptr;
    driver.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, nullptr);
    return record_of(program).is_described ? driver.clGetKernelArgInfo(kernel, index, name, room, out, size)
                                           : CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

} // namespace

void misassemble_kernels_without_parameters() {
    misassembles = true;
}

void flush_subnormals(cl_device_id device) {
    for (cl_device_id each : meant_by(device)) {
        cl_device_fp_config config = 0;
        driver.clGetDeviceInfo(each, CL_DEVICE_SINGLE_FP_CONFIG, sizeof config, &config, nullptr);
        set_info(each, CL_DEVICE_SINGLE_FP_CONFIG, config & ~cl_device_fp_config{CL_FP_DENORM});
    }
    change_devices(device, [](device_state& record) { record.flushes_subnormals = true; });
}

void install_assembler(cl_icd_dispatch& table) {
    table.clBuildProgram = build_program;
    table.clGetProgramBuildInfo = get_build_info;
    table.clGetKernelArgInfo = get_arg_info;
}

} // namespace yoke::test::faults
