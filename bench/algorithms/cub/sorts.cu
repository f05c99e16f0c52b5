// With two buffers that it may both overwrite, CUB's radix sort is at its fastest, and takes yoke's memory.
#include "algorithms/cub/cuda_data.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace yoke::bench {
namespace {

template <class T>
struct buffer_pair {
    explicit buffer_pair(const recipe& rule)
        : rule(rule), data{cuda_data<T>(rule.size), cuda_data<T>(rule.size)} {}

    void reset() {
        fill_on_cuda(data[0].get(), rule);
        buffers = {data[0].get(), data[1].get()};
    }
    std::uint64_t digest() const { return data[buffers.selector].digest(rule.size); }

    recipe rule;
    cuda_data<T> data[2];
    cub::DoubleBuffer<T> buffers;
};

template <class T>
trial cub_sort(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const auto keys = std::make_shared<buffer_pair<T>>(in.a);
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys->buffers, size);
            }),
            [=] { return answer{keys->digest()}; }, [=] { keys->reset(); }};
}

template <class T>
trial cub_sort_by_key(const operands& in) {
    const int size = static_cast<int>(in.a.size);
    const auto keys = std::make_shared<buffer_pair<T>>(in.a);
    const auto values = std::make_shared<buffer_pair<std::uint32_t>>(in.b);
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys->buffers, values->buffers, size);
            }),
            [=] { return answer{keys->digest() + 3 * values->digest()}; },
            [=] {
                keys->reset();
                values->reset();
            }};
}

} // namespace

void add_cub_sorts(task_list& tasks) {
    for_each_type([&](auto element, const char* type) {
        using T = decltype(element);
        add_cells(tasks, "sort", type, &cub_sort<T>);
        add_cells(tasks, "sort by key", type, &cub_sort_by_key<T>);
    });
}

} // namespace yoke::bench
