/// A library's own kernels and tuning.
#include "platform_jobs.hpp"

#ifdef YOKE_HAS_CLBLAST
#include <clblast_c.h>
#endif

namespace yoke::bench {

#ifdef YOKE_HAS_CLBLAST
const char* obstacle_to_sgemm() {
    return nullptr;
}

/// The elements are small integers, so every sum is exact.
void time_sgemm() {
    const cl_device_id device = best_device();
    cl_device_type type = 0;
    check(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr));
    const std::size_t n = (type & CL_DEVICE_TYPE_GPU) != 0 ? 4096 : 1024;
    fmt::print(stderr, "SGEMM of {} rows, on a {}\n", n, (type & CL_DEVICE_TYPE_GPU) != 0 ? "GPU" : "CPU");
    const cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    std::array<std::vector<float>, 3> values;
    std::array<cl_mem, 3> matrices{};
    for (std::size_t m = 0; m < values.size(); ++m) {
        for (std::size_t i = 0; i < n * n; ++i) values[m].push_back(static_cast<float>(i * (m + 2) % 11));
        matrices[m] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4 * n * n, values[m].data(), nullptr);
    }
    const auto multiply = [&] {
        check(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, n, n, 1,
                           matrices[0], 0, n, matrices[1], 0, n, 0, matrices[2], 0, n, &queue, nullptr));
        check(clFinish(queue));
    };
    const double seconds = median_seconds({multiply}, 9, 2)[0];
    auto& [a, b, c] = values;
    check(clEnqueueReadBuffer(queue, matrices[2], CL_TRUE, 0, 4 * n * n, c.data(), 0, nullptr, nullptr));
    for (std::size_t at = 0; at < n * n; at += n / 4 + 1) {
        float sum = 0;
        for (std::size_t k = 0; k < n; ++k) sum += a[at / n * n + k] * b[k * n + at % n];
        if (c[at] != sum) throw std::runtime_error(fmt::format("element {} of the product is wrong", at));
    }
    fmt::print("{}\n", seconds);
}
#else
const char* obstacle_to_sgemm() {
    return "CLBlast was not found; install libclblast-dev";
}

void time_sgemm() {
    throw std::runtime_error(obstacle_to_sgemm());
}
#endif

} // namespace yoke::bench
