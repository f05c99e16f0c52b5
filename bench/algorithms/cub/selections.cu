// Like yoke's, a selection is done when its count is on the host.
#include "algorithms/cub/cuda_data.cuh"

#include <cub/device/device_partition.cuh>
#include <cub/device/device_select.cuh>

#include <type_traits>

namespace yoke::bench {
namespace {

template <class T>
struct is_below {
    T limit;
    __host__ __device__ bool operator()(T value) const { return value < limit; }
};

/// CUB leaves a partition's second part reversed, and is not charged for turning it round.
template <class T, bool KeepsRest>
trial cub_select(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const is_below<T> condition{static_cast<T>(in.limit)};
    const cuda_data<T> x(in.a), out(size);
    const cuda_data<int> count(1);
    using family = std::conditional_t<KeepsRest, cub::DevicePartition, cub::DeviceSelect>;
    return {with_scratch(
                [=](void* scratch, std::size_t& bytes) {
                    return family::If(scratch, bytes, x.get(), out.get(), count.get(), size, condition);
                },
                [=] { count.front(); }),
            [=] { return answer{KeepsRest ? out.digest(size, count.front()) : out.digest(count.front())}; }};
}

template <class T>
trial cub_unique(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const cuda_data<T> x(in.a), out(size);
    const cuda_data<int> count(1);
    return {with_scratch(
                [=](void* scratch, std::size_t& bytes) {
                    return cub::DeviceSelect::Unique(scratch, bytes, x.get(), out.get(), count.get(), size);
                },
                [=] { count.front(); }),
            [=] { return answer{out.digest(count.front())}; }};
}

} // namespace

void add_cub_selections(task_list& tasks) {
    for_each_type([&](auto element, const char* type) {
        using T = decltype(element);
        add_cells(tasks, "copy_if", type, &cub_select<T, false>);
        add_cells(tasks, "partition", type, &cub_select<T, true>);
        add_cells(tasks, "unique", type, &cub_unique<T>);
    });
}

} // namespace yoke::bench
