/// What a queued launch costs through yoke::ocl, beside the same launch through the C API, on every device.
/// Exits with 1 if a result is wrong or a ratio is above the target.
#include "timing.hpp"

#include <yoke/ocl.hpp>

#include <cstdio>

namespace {

namespace ocl = yoke::ocl;

constexpr double target_ratio = 1.05;
constexpr int launches = 64;
constexpr int rounds = 601;
constexpr int warm_ups = 10;
constexpr std::size_t one = 1;

/// A kernel that counts its launches, so that a rival cannot win by skipping some.
struct counter {
    explicit counter(const ocl::device& device) : context(device), queue(context, device) {
        const ocl::program program = ocl::program::from_source(
            context, "kernel void count(global int* sum, int step) { *sum += step; }");
        program.build();
        kernel = ocl::kernel(program, "count");
        queue.fill(sum, 0, sizeof(int), 0).wait();
    }

    void through_c(bool with_events) const {
        const cl_mem raw = sum.get();
        const int step = 1;
        for (int i = 0; i < launches; ++i) {
            cl_event done = nullptr;
            if (clSetKernelArg(kernel.get(), 0, sizeof raw, &raw) != CL_SUCCESS ||
                clSetKernelArg(kernel.get(), 1, sizeof step, &step) != CL_SUCCESS ||
                clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &one, &one, 0, nullptr,
                                       with_events ? &done : nullptr) != CL_SUCCESS)
                throw std::runtime_error("the C API refused a launch");
            if (done) clReleaseEvent(done);
        }
        clFinish(queue.get());
    }

    void through_ocl(bool with_events) const {
        for (int i = 0; i < launches; ++i) {
            kernel.set_args(sum, 1);
            if (with_events)
                queue.launch(kernel, {one, one});
            else
                queue.launch_without_event(kernel, {one, one});
        }
        queue.finish();
    }

    ocl::context context;
    ocl::queue queue;
    ocl::buffer sum{context, sizeof(int)};
    ocl::kernel kernel;
};

bool meets_target(const ocl::device& device, bool with_events) {
    const counter work(device);
    const std::vector<double> seconds = yoke::bench::median_seconds(
        {[&] { work.through_c(with_events); }, [&] { work.through_ocl(with_events); }}, rounds, warm_ups);
    const int counted = ocl::scoped_map<const int>(work.queue, work.sum)[0];
    if (counted != 2 * launches * (rounds + warm_ups)) throw std::runtime_error("launches were lost");

    const double ratio = seconds[1] / seconds[0];
    std::printf("%-40.40s %-7s %9.3f %9.3f %7.3f\n", device.name().c_str(), with_events ? "yes" : "no",
                seconds[0] / launches * 1e6, seconds[1] / launches * 1e6, ratio);
    return ratio <= target_ratio;
}

} // namespace

int main() try {
    const std::vector<ocl::device> devices = ocl::devices();
    if (devices.empty()) throw std::runtime_error("there is no OpenCL device");
    std::printf("%-40s %-7s %9s %9s %7s\n", "device", "events", "C, us", "ocl, us", "ratio");
    bool all_met = true;
    for (const ocl::device& device : devices)
        for (const bool with_events : {false, true}) all_met &= meets_target(device, with_events);
    if (!all_met) std::fprintf(stderr, "a ratio is above %.2f\n", target_ratio);
    return all_met ? 0 : 1;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
