#include "algorithms/cuda_data.cuh"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>

namespace yoke::bench {
namespace {

using words = cuda_data<std::uint32_t>;

struct has_low_bit {
    __device__ bool operator()(std::uint32_t word) const { return word & 1; }
};

struct masked_less {
    __device__ bool operator()(std::uint32_t a, std::uint32_t b) const {
        return (a ^ comparison_mask) < (b ^ comparison_mask);
    }
};

trial cub_histogram(std::size_t size) {
    const auto x = on_cuda(size, small_floats{});
    const words out(histogram_bins);
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceHistogram::HistogramEven(scratch, bytes, x.get(), out.get(),
                                                           histogram_bins + 1, 0.0F, 1024.0F, int(size));
            }),
            [=] { return answer{out.digest(histogram_bins)}; }};
}

trial cub_reduce_by_key(std::size_t size) {
    const words keys = on_cuda(size, keys_in_runs{});
    const words values = on_cuda(size, random_words{2});
    const words run_keys(size);
    const words totals(size);
    const cuda_data<int> count(1);
    return {with_scratch(
                [=](void* scratch, std::size_t& bytes) {
                    return cub::DeviceReduce::ReduceByKey(scratch, bytes, keys.get(), run_keys.get(),
                                                          values.get(), totals.get(), count.get(),
                                                          cuda::std::plus<>{}, int(size));
                },
                [=] { count.front(); }),
            [=] { return answer{run_keys.digest(count.front()) + 3 * totals.digest(count.front())}; }};
}

trial cub_unique(std::size_t size) {
    const words x = on_cuda(size, keys_in_runs{});
    const words out(size);
    const cuda_data<int> count(1);
    return {with_scratch(
                [=](void* scratch, std::size_t& bytes) {
                    return cub::DeviceSelect::Unique(scratch, bytes, x.get(), out.get(), count.get(), size);
                },
                [=] { count.front(); }),
            [=] { return answer{out.digest(count.front())}; }};
}

/// CUB leaves the second part reversed, and is not charged for turning it round.
trial cub_partition(std::size_t size) {
    const words x = on_cuda(size, random_words{});
    const words out(size);
    const cuda_data<int> count(1);
    return {with_scratch(
                [=](void* scratch, std::size_t& bytes) {
                    return cub::DevicePartition::If(scratch, bytes, x.get(), out.get(), count.get(),
                                                    int(size), has_low_bit{});
                },
                [=] { count.front(); }),
            [=] { return answer{out.digest(size, count.front())}; }};
}

trial cub_merge(std::size_t size) {
    const words a = on_cuda(size / 2, rising_words{1});
    const words b = on_cuda(size / 2, rising_words{2});
    const words out(size);
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceMerge::MergeKeys(scratch, bytes, a.get(), int(size / 2), b.get(),
                                                   int(size / 2), out.get());
            }),
            [=] { return answer{out.digest(size)}; }};
}

trial cub_merge_sort(std::size_t size) {
    const words x(size);
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, x.get(), int(size),
                                                            masked_less{});
            }),
            [=] { return answer{x.digest(size)}; }, [=] { x.fill(random_words{}); }};
}

} // namespace

void add_cub_breadth(task_list& tasks) {
    tasks.insert({{"histogram", cub_histogram},
                  {"reduce_by_key", cub_reduce_by_key},
                  {"unique", cub_unique},
                  {"partition", cub_partition},
                  {"merge", cub_merge},
                  {"sort with a comparison", cub_merge_sort}});
}

} // namespace yoke::bench
