#include "algorithms/boost_data.hpp"

#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/sort_by_key.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/iterator/zip_iterator.hpp>
#include <boost/compute/lambda.hpp>

namespace yoke::bench {
namespace {

using compute::lambda::_1;

trial boost_multiply_add(boost_rig& rig, std::size_t size) {
    const auto a = rig.input(size, small_floats{1});
    const auto b = rig.input(size, small_floats{2});
    const auto c = rig.input(size, small_floats{3});
    return rig.writing<float>(size, [=, &rig](const auto& out) {
        using compute::lambda::get;
        const auto first = compute::make_zip_iterator(boost::make_tuple(a->begin(), b->begin(), c->begin()));
        return compute::transform(first, first + static_cast<std::ptrdiff_t>(size), out,
                                  get<0>(_1) * get<1>(_1) + get<2>(_1), rig.queue);
    });
}

template <class Rule, class Operator>
trial boost_reduction(boost_rig& rig, std::size_t size) {
    return rig.asking(rig.input(size, Rule{}), [&rig](const auto& first, const auto& last) {
        float total = 0;
        compute::reduce(first, last, &total, Operator(), rig.queue);
        return total;
    });
}

trial boost_scan(boost_rig& rig, std::size_t size) {
    return rig.writing<cl_uint>(size, [&rig, x = rig.input(size, random_words{})](const auto& out) {
        return compute::inclusive_scan(x->begin(), x->end(), out, rig.queue);
    });
}

trial boost_copy_if(boost_rig& rig, std::size_t size) {
    return rig.writing<cl_uint>(size, [&rig, x = rig.input(size, random_words{})](const auto& out) {
        return compute::copy_if(x->begin(), x->end(), out, (_1 & 1) != 0, rig.queue);
    });
}

trial boost_sort(boost_rig& rig, std::size_t size) {
    return rig.changing(rig.input(size, random_words{}), [&rig](const auto& first, const auto& last) {
        compute::sort(first, last, rig.queue);
    });
}

trial boost_sort_by_key(boost_rig& rig, std::size_t size) {
    const auto original = rig.input(size, random_words{2});
    const auto values = rig.room<cl_uint>(size);
    const trial keys =
        rig.changing(rig.input(size, random_words{}), [=, &rig](const auto& first, const auto& last) {
            compute::sort_by_key(first, last, values->begin(), rig.queue);
        });
    return {keys.run, [=, &rig] { return answer{keys.result().digest + 3 * rig.digest(values, size)}; },
            [=, &rig] {
                keys.reset();
                rig.restore(values, original);
            }};
}

} // namespace

task_list boost_tasks(void* device) {
    const auto rig = std::make_shared<boost_rig>(compute::device(static_cast<cl_device_id>(device)));
    task_list tasks;
    const auto add = [&](const char* name, trial (*make)(boost_rig&, std::size_t)) {
        tasks[name] = [=](std::size_t size) { return make(*rig, size); };
    };
    add("a*b+c", boost_multiply_add);
    add("sum", boost_reduction<small_floats, compute::plus<float>>);
    add("min", boost_reduction<random_floats, compute::min<float>>);
    add("inclusive scan", boost_scan);
    add("copy_if", boost_copy_if);
    add("sort", boost_sort);
    add("sort by key", boost_sort_by_key);
    add_boost_breadth(tasks, rig);
    return tasks;
}

} // namespace yoke::bench
