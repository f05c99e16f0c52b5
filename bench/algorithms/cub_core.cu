#include "algorithms/cuda_data.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/device/device_transform.cuh>

#include <vector>

namespace yoke::bench {
namespace {

struct multiply_add {
    __device__ float operator()(float a, float b, float c) const { return a * b + c; }
};

struct is_odd {
    __device__ bool operator()(std::uint32_t word) const { return word & 1; }
};

trial cub_multiply_add(std::size_t size) {
    const auto a = on_cuda(size, small_floats{1});
    const auto b = on_cuda(size, small_floats{2});
    const auto c = on_cuda(size, small_floats{3});
    const cuda_data<float> out(size);
    return {[=] {
                check(cub::DeviceTransform::Transform(cuda::std::make_tuple(a.get(), b.get(), c.get()),
                                                      out.get(), size, multiply_add{}));
                finish();
            },
            [=] { return answer{out.digest(size)}; }};
}

/// Like yoke's, a reduction is done when its value is on the host.
template <class Rule, class Reduce>
trial cub_reduction(std::size_t size, Reduce reduce) {
    const auto x = on_cuda(size, Rule{});
    const cuda_data<float> out(1);
    return {with_scratch(
                [=](void* scratch, std::size_t& bytes) {
                    return reduce(scratch, bytes, x.get(), out.get(), int(size));
                },
                [=] { out.front(); }),
            [=] { return answer{0, out.front()}; }};
}

trial cub_sum(std::size_t size) {
    return cub_reduction<small_floats>(size, [](auto&&... all) { return cub::DeviceReduce::Sum(all...); });
}

trial cub_min(std::size_t size) {
    return cub_reduction<random_floats>(size, [](auto&&... all) { return cub::DeviceReduce::Min(all...); });
}

trial cub_scan(std::size_t size) {
    const auto x = on_cuda(size, random_words{});
    const cuda_data<std::uint32_t> out(size);
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceScan::InclusiveSum(scratch, bytes, x.get(), out.get(), int(size));
            }),
            [=] { return answer{out.digest(size)}; }};
}

trial cub_copy_if(std::size_t size) {
    const auto x = on_cuda(size, random_words{});
    const cuda_data<std::uint32_t> out(size);
    const cuda_data<int> count(1);
    return {with_scratch(
                [=](void* scratch, std::size_t& bytes) {
                    return cub::DeviceSelect::If(scratch, bytes, x.get(), out.get(), count.get(), size,
                                                 is_odd{});
                },
                [=] { count.front(); }),
            [=] { return answer{out.digest(count.front())}; }};
}

trial cuda_upload(std::size_t size) {
    const auto host = std::make_shared<std::vector<std::uint32_t>>(size);
    for (std::size_t i = 0; i < size; ++i) (*host)[i] = static_cast<std::uint32_t>(i);
    const cuda_data<std::uint32_t> out(size);
    return {
        [=] {
            check(cudaMemcpy(out.get(), host->data(), size * sizeof(std::uint32_t), cudaMemcpyHostToDevice));
            finish();
        },
        [=] { return answer{out.digest(size)}; }};
}

} // namespace

task_list cub_tasks() {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) return {};
    task_list tasks{{"a*b+c", cub_multiply_add},  {"sum", cub_sum},         {"min", cub_min},
                    {"inclusive scan", cub_scan}, {"copy_if", cub_copy_if}, {"upload", cuda_upload}};
    add_cub_sorts(tasks);
    add_cub_breadth(tasks);
    return tasks;
}

} // namespace yoke::bench
