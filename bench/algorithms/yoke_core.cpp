#include "algorithms/yoke_data.hpp"

#include <numeric>

namespace yoke::bench {
namespace {

trial yoke_multiply_add(std::size_t size) {
    return writing<float>([a = resident(size, small_floats{1}), b = resident(size, small_floats{2}),
                           c = resident(size, small_floats{3})](array<float>& out) { out = a * b + c; });
}

trial yoke_sum(std::size_t size) {
    return asking([x = resident(size, small_floats{})] { return sum(x); });
}

trial yoke_min(std::size_t size) {
    return asking([x = resident(size, random_floats{})] { return min(x); });
}

trial yoke_scan(std::size_t size) {
    return writing<std::uint32_t>(
        [x = resident(size, random_words{})](auto& out) { out = inclusive_scan(x); });
}

trial yoke_copy_if(std::size_t size) {
    return writing<std::uint32_t>(
        [x = resident(size, random_words{})](auto& out) { out = copy_if(x, x & 1U); });
}

template <class Rule>
trial yoke_sort(std::size_t size) {
    return changing(size, Rule{}, [](auto& keys) { sort(keys); });
}

template <class Rule>
trial yoke_sort_by_key(std::size_t size) {
    const auto values = std::make_shared<array<std::uint32_t>>();
    const trial keys = changing(size, Rule{}, [=](auto& sorted) { sort_by_key(sorted, *values); });
    return {keys.run, [=] { return answer{keys.result().digest + 3 * digest(*values)}; },
            [=] {
                keys.reset();
                *values = input(size, random_words{2});
                values->wait();
            }};
}

trial yoke_upload(std::size_t size) {
    const auto host = std::make_shared<std::vector<std::uint32_t>>(size);
    std::iota(host->begin(), host->end(), 0);
    return writing<std::uint32_t>([=](auto& out) { out = array<std::uint32_t>(*host); });
}

} // namespace

task_list yoke_tasks() {
    task_list tasks{{"a*b+c", yoke_multiply_add},
                    {"sum", yoke_sum},
                    {"min", yoke_min},
                    {"inclusive scan", yoke_scan},
                    {"copy_if", yoke_copy_if},
                    {"sort", yoke_sort<random_words>},
                    {"sort, 64-bit", yoke_sort<random_longs>},
                    {"sort, float", yoke_sort<random_floats>},
                    {"sort by key", yoke_sort_by_key<random_words>},
                    {"sort by key, 64-bit", yoke_sort_by_key<random_longs>},
                    {"sort by key, float", yoke_sort_by_key<random_floats>},
                    {"upload", yoke_upload}};
    add_yoke_breadth(tasks);
    return tasks;
}

} // namespace yoke::bench
