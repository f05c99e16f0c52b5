// Like yoke's, these are done when the number of runs is on the host.
#include "algorithms/cub/cuda_data.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_run_length_encode.cuh>

namespace yoke::bench {
namespace {

template <class T>
trial cub_reduce_by_key(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const cuda_data<T> keys(in.a), values(in.b), run_keys(size), totals(size);
    const cuda_data<int> count(1);
    return {with_scratch(
                [=](void* scratch, std::size_t& bytes) {
                    return cub::DeviceReduce::ReduceByKey(scratch, bytes, keys.get(), run_keys.get(),
                                                          values.get(), totals.get(), count.get(),
                                                          cuda::std::plus<>{}, size);
                },
                [=] { count.front(); }),
            [=] { return answer{run_keys.digest(count.front()) + 3 * totals.digest(count.front())}; }};
}

template <class T>
trial cub_run_length_encode(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const cuda_data<T> keys(in.a), run_keys(size);
    const cuda_data<std::uint64_t> lengths(size);
    const cuda_data<int> count(1);
    return {with_scratch(
                [=](void* scratch, std::size_t& bytes) {
                    return cub::DeviceRunLengthEncode::Encode(scratch, bytes, keys.get(), run_keys.get(),
                                                              lengths.get(), count.get(), size);
                },
                [=] { count.front(); }),
            [=] { return answer{run_keys.digest(count.front()) + 3 * lengths.digest(count.front())}; }};
}

} // namespace

void add_cub_runs(task_list& tasks) {
    for_each_type([&](auto element, const char* type) {
        using T = decltype(element);
        add_cells(tasks, "reduce_by_key", type, &cub_reduce_by_key<T>);
        add_cells(tasks, "run_length_encode", type, &cub_run_length_encode<T>);
    });
}

} // namespace yoke::bench
