// Like yoke's, a reduction to one value is done when that is on the host.
#include "algorithms/cub/cuda_data.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>

namespace yoke::bench {
namespace {

template <class Value, class Call>
trial reducing_to(const cuda_data<Value>& out, Call call) {
    return {with_scratch(call, [=] { out.front(); }), [=] { return answer{digest_term(out.front(), 0)}; }};
}

template <class T>
trial cub_sum(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const cuda_data<T> x(in.a);
    const cuda_data<total_of<T>> out(1);
    return reducing_to(out, [=](void* scratch, std::size_t& bytes) {
        return cub::DeviceReduce::Sum(scratch, bytes, x.get(), out.get(), size);
    });
}

template <class T>
trial cub_min(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const cuda_data<T> x(in.a), out(1);
    return reducing_to(out, [=](void* scratch, std::size_t& bytes) {
        return cub::DeviceReduce::Min(scratch, bytes, x.get(), out.get(), size);
    });
}

template <class T>
trial cub_argmin(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const cuda_data<T> x(in.a), least(1);
    const cuda_data<std::int64_t> out(1);
    return reducing_to(out, [=](void* scratch, std::size_t& bytes) {
        return cub::DeviceReduce::ArgMin(scratch, bytes, x.get(), least.get(), out.get(), std::int64_t{size});
    });
}

template <class T>
trial cub_own_reduction(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const cuda_data<T> x(in.a), out(1);
    return reducing_to(out, [=](void* scratch, std::size_t& bytes) {
        return cub::DeviceReduce::Reduce(scratch, bytes, x.get(), out.get(), size, own_operator<T>{}, T(0));
    });
}

template <class T>
trial cub_row_sums(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const std::size_t rows = size / in.columns;
    recipe row_starts;
    row_starts.size = rows + 1;
    row_starts.step = in.columns;
    row_starts.noise = 0;
    const cuda_data<int> starts(row_starts);
    const cuda_data<T> x(in.a);
    const cuda_data<total_of<T>> out(rows);
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceSegmentedReduce::Sum(scratch, bytes, x.get(), out.get(),
                                                       static_cast<int>(rows), starts.get(),
                                                       starts.get() + 1);
            }),
            [=] { return answer{out.digest(rows)}; }};
}

} // namespace

void add_cub_reductions(task_list& tasks) {
    for_each_type([&](auto element, const char* type) {
        using T = decltype(element);
        add_cells(tasks, "sum", type, &cub_sum<T>);
        add_cells(tasks, "min", type, &cub_min<T>);
        add_cells(tasks, "argmin", type, &cub_argmin<T>);
        add_cells(tasks, "reduce with an operator", type, &cub_own_reduction<T>);
        add_cells(tasks, "row sums", type, &cub_row_sums<T>);
    });
}

} // namespace yoke::bench
