// With two buffers that it may both overwrite, CUB's radix sort is at its fastest, and takes yoke's memory.
#include "algorithms/cuda_data.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace yoke::bench {
namespace {

template <class Rule>
struct buffer_pair {
    using value = decltype(Rule{}(0));

    buffer_pair(std::size_t size, Rule rule)
        : size(size), rule(rule), data{cuda_data<value>(size), cuda_data<value>(size)} {}

    void reset() {
        data[0].fill(rule);
        buffers = {data[0].get(), data[1].get()};
    }
    std::uint64_t digest() const { return data[buffers.selector].digest(size); }

    std::size_t size;
    Rule rule;
    cuda_data<value> data[2];
    cub::DoubleBuffer<value> buffers;
};

template <class Rule>
trial cub_sort(std::size_t size) {
    const auto keys = std::make_shared<buffer_pair<Rule>>(size, Rule{});
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys->buffers, int(size));
            }),
            [=] { return answer{keys->digest()}; }, [=] { keys->reset(); }};
}

template <class Rule>
trial cub_sort_by_key(std::size_t size) {
    const auto keys = std::make_shared<buffer_pair<Rule>>(size, Rule{});
    const auto values = std::make_shared<buffer_pair<random_words>>(size, random_words{2});
    return {with_scratch([=](void* scratch, std::size_t& bytes) {
                return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys->buffers, values->buffers,
                                                       int(size));
            }),
            [=] { return answer{keys->digest() + 3 * values->digest()}; },
            [=] {
                keys->reset();
                values->reset();
            }};
}

} // namespace

void add_cub_sorts(task_list& tasks) {
    tasks.insert({{"sort", cub_sort<random_words>},
                  {"sort, 64-bit", cub_sort<random_longs>},
                  {"sort, float", cub_sort<random_floats>},
                  {"sort by key", cub_sort_by_key<random_words>},
                  {"sort by key, 64-bit", cub_sort_by_key<random_longs>},
                  {"sort by key, float", cub_sort_by_key<random_floats>}});
}

} // namespace yoke::bench
