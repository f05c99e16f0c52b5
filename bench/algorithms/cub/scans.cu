#include "algorithms/cub/cuda_data.cuh"

#include <cub/device/device_scan.cuh>

namespace yoke::bench {
namespace {

template <class T>
trial cub_inclusive_scan(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const cuda_data<T> x(in.a), out(size);
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceScan::InclusiveSum(scratch, bytes, x.get(), out.get(), size);
            }),
            [=] { return answer{out.digest(size)}; }};
}

template <class T>
trial cub_exclusive_scan(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const cuda_data<T> x(in.a), out(size);
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceScan::ExclusiveSum(scratch, bytes, x.get(), out.get(), size);
            }),
            [=] { return answer{out.digest(size)}; }};
}

template <class T>
trial cub_own_scan(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const cuda_data<T> x(in.a), out(size);
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceScan::InclusiveScan(scratch, bytes, x.get(), out.get(), own_operator<T>{},
                                                      size);
            }),
            [=] { return answer{out.digest(size)}; }};
}

template <class T>
trial cub_scan_by_key(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const cuda_data<T> keys(in.a), values(in.b), out(size);
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceScan::InclusiveSumByKey(scratch, bytes, keys.get(), values.get(), out.get(),
                                                          size);
            }),
            [=] { return answer{out.digest(size)}; }};
}

} // namespace

void add_cub_scans(task_list& tasks) {
    for_each_type([&](auto element, const char* type) {
        using T = decltype(element);
        add_cells(tasks, "inclusive scan", type, &cub_inclusive_scan<T>);
        add_cells(tasks, "exclusive scan", type, &cub_exclusive_scan<T>);
        add_cells(tasks, "scan with an operator", type, &cub_own_scan<T>);
        add_cells(tasks, "scan by key", type, &cub_scan_by_key<T>);
    });
}

} // namespace yoke::bench
