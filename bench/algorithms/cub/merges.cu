#include "algorithms/cub/cuda_data.cuh"

#include <cub/device/device_merge.cuh>
#include <cub/device/device_merge_sort.cuh>

namespace yoke::bench {
namespace {

template <class T>
struct own_less {
    __host__ __device__ bool operator()(T a, T b) const {
        if constexpr (std::is_integral_v<T>) {
            return (a ^ comparison_mask) < (b ^ comparison_mask);
        } else {
            return fabs(a) < fabs(b);
        }
    }
};

template <class T>
trial cub_merge(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const int other_size = static_cast<int>(in.b.size);
    const cuda_data<T> a(in.a), b(in.b), out(size + other_size);
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceMerge::MergeKeys(scratch, bytes, a.get(), size, b.get(), other_size,
                                                   out.get());
            }),
            [=] { return answer{out.digest(size + other_size)}; }};
}

template <class T>
trial cub_merge_sort(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const cuda_data<T> x(size);
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, x.get(), size, own_less<T>{});
            }),
            [=] { return answer{x.digest(size)}; }, [=] { fill_on_cuda(x.get(), in.a); }};
}

} // namespace

void add_cub_merges(task_list& tasks) {
    for_each_type([&](auto element, const char* type) {
        using T = decltype(element);
        add_cells(tasks, "merge", type, &cub_merge<T>);
        add_cells(tasks, "sort with a comparison", type, &cub_merge_sort<T>);
    });
}

} // namespace yoke::bench
