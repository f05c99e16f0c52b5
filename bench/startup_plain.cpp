/// startup_plain PLATFORM DEVICE BINARY: the least that an OpenCL program does to run the job from a saved
/// binary. If the file is missing, it compiles the kernel and saves it.
#include "startup_job.hpp"

#include <CL/cl.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>

namespace {

namespace job = yoke::bench::startup;

void check(cl_int status) {
    if (status == CL_SUCCESS) return;
    std::fprintf(stderr, "startup_plain: OpenCL error %d\n", status);
    std::exit(1);
}

template <class Query, class Handle>
bool is_named(Query query, Handle handle, cl_uint property, const std::string& name) {
    std::array<char, 1024> text{};
    check(query(handle, property, text.size(), text.data(), nullptr));
    return std::string(text.data()).find(name) != std::string::npos;
}

cl_device_id find_device(const std::string& platform_name, const std::string& device_name) {
    std::array<cl_platform_id, 16> platforms{};
    check(clGetPlatformIDs(platforms.size(), platforms.data(), nullptr));
    for (cl_platform_id platform : platforms) {
        if (platform == nullptr || !is_named(clGetPlatformInfo, platform, CL_PLATFORM_NAME, platform_name))
            continue;
        std::array<cl_device_id, 64> devices{};
        check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr));
        for (cl_device_id device : devices)
            if (device != nullptr && is_named(clGetDeviceInfo, device, CL_DEVICE_NAME, device_name))
                return device;
    }
    return nullptr;
}

void save_binary(cl_program program, const char* path) {
    std::size_t size = 0;
    check(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
    std::string binary(size, '\0');
    char* start = binary.data();
    check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, static_cast<void*>(&start), nullptr));
    std::ofstream(path, std::ios::binary) << binary;
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 4) return 2;
    cl_device_id device = find_device(argv[1], argv[2]);
    cl_int status = CL_SUCCESS;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
    check(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status);

    std::ifstream file(argv[3], std::ios::binary);
    const std::vector<unsigned char> binary(std::istreambuf_iterator<char>(file), {});
    const unsigned char* start = binary.data();
    const std::size_t size = binary.size();
    const char* text = job::kernel_text;
    cl_program program =
        binary.empty() ? clCreateProgramWithSource(context, 1, &text, nullptr, &status)
                       : clCreateProgramWithBinary(context, 1, &device, &size, &start, nullptr, &status);
    check(status);
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, "scale", &status);
    check(status);

    std::vector<float> values = job::input();
    const std::size_t bytes = values.size() * sizeof(float);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, values.data(), &status);
    check(status);
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void*>(&buffer)));
    check(clSetKernelArg(kernel, 1, sizeof job::factor, &job::factor));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &job::items, &job::group, 0, nullptr, nullptr));
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr));
    if (binary.empty()) save_binary(program, argv[3]);
    return job::is_right(values) ? 0 : 1;
}
