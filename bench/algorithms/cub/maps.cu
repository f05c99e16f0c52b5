#include "algorithms/cub/cuda_data.cuh"

#include <cub/device/device_adjacent_difference.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_transform.cuh>

namespace yoke::bench {
namespace {

template <class T>
struct multiply_add {
    __host__ __device__ T operator()(T a, T b, T c) const { return static_cast<T>(a * b + c); }
};

template <class T>
trial cub_transform(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const cuda_data<T> a(in.a), b(in.b), c(in.c), out(size);
    return {[=] {
                check(cub::DeviceTransform::Transform(cuda::std::make_tuple(a.get(), b.get(), c.get()),
                                                      out.get(), size, multiply_add<T>{}));
                finish();
            },
            [=] { return answer{out.digest(size)}; }};
}

template <class T>
trial cub_adjacent_difference(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const cuda_data<T> x(in.a), out(size);
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceAdjacentDifference::SubtractLeftCopy(scratch, bytes, x.get(), out.get(),
                                                                       size, cuda::std::minus<T>{});
            }),
            [=] { return answer{out.digest(size)}; }};
}

/// The counts have 32 bits, where yoke's have 64: CUB would count in shared memory with the wider type too.
template <class T>
trial cub_histogram(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    using level = std::conditional_t<sizeof(T) == 1, int, T>;
    const level high = static_cast<level>(in.limit);
    const cuda_data<T> x(in.a);
    const cuda_data<std::uint32_t> out(histogram_bins);
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceHistogram::HistogramEven(scratch, bytes, x.get(), out.get(),
                                                           histogram_bins + 1, level(0), high, size);
            }),
            [=] { return answer{out.digest(histogram_bins)}; }};
}

} // namespace

void add_cub_maps(task_list& tasks) {
    for_each_type([&](auto element, const char* type) {
        using T = decltype(element);
        add_cells(tasks, "transform", type, &cub_transform<T>);
        add_cells(tasks, "adjacent difference", type, &cub_adjacent_difference<T>);
        add_cells(tasks, "histogram", type, &cub_histogram<T>);
    });
}

} // namespace yoke::bench
