#include "algorithms/boost_data.hpp"

#include <boost/compute/algorithm.hpp>
#include <boost/compute/iterator/zip_iterator.hpp>
#include <boost/compute/lambda.hpp>

namespace yoke::bench {
namespace {

using compute::lambda::_1;

trial boost_multiply_add(boost_rig& rig, const operands& in) {
    const auto a = rig.input<float>(in.a);
    const auto b = rig.input<float>(in.b);
    const auto c = rig.input<float>(in.c);
    return rig.writing<float>(in.a.size, [=, &rig](const auto& out) {
        using compute::lambda::get;
        const auto first = compute::make_zip_iterator(boost::make_tuple(a->begin(), b->begin(), c->begin()));
        return compute::transform(first, first + static_cast<std::ptrdiff_t>(in.a.size), out,
                                  get<0>(_1) * get<1>(_1) + get<2>(_1), rig.queue);
    });
}

template <class Operator>
trial boost_reduction(boost_rig& rig, const operands& in) {
    return rig.asking(rig.input<float>(in.a), [&rig](const auto& first, const auto& last) {
        float total = 0;
        compute::reduce(first, last, &total, Operator(), rig.queue);
        return digest_term(total, 0);
    });
}

trial boost_scan(boost_rig& rig, const operands& in) {
    return rig.writing<cl_uint>(in.a.size, [&rig, x = rig.input<cl_uint>(in.a)](const auto& out) {
        return compute::inclusive_scan(x->begin(), x->end(), out, rig.queue);
    });
}

trial boost_copy_if(boost_rig& rig, const operands& in) {
    return rig.writing<cl_uint>(in.a.size, [=, &rig, x = rig.input<cl_uint>(in.a)](const auto& out) {
        return compute::copy_if(x->begin(), x->end(), out, _1 < static_cast<cl_uint>(in.limit), rig.queue);
    });
}

trial boost_sort(boost_rig& rig, const operands& in) {
    return rig.changing(rig.input<cl_uint>(in.a), [&rig](const auto& first, const auto& last) {
        compute::sort(first, last, rig.queue);
    });
}

trial boost_sort_by_key(boost_rig& rig, const operands& in) {
    const auto original = rig.input<cl_uint>(in.b);
    const auto values = rig.room<cl_uint>(in.a.size);
    const trial keys = rig.changing(rig.input<cl_uint>(in.a), [=, &rig](const auto& first, const auto& last) {
        compute::sort_by_key(first, last, values->begin(), rig.queue);
    });
    return {keys.run, [=, &rig] { return answer{keys.result().digest + 3 * rig.digest(values, in.a.size)}; },
            [=, &rig] {
                keys.reset();
                rig.restore(values, original);
            }};
}

trial boost_adjacent_difference(boost_rig& rig, const operands& in) {
    return rig.writing<cl_uint>(in.a.size, [&rig, x = rig.input<cl_uint>(in.a)](const auto& out) {
        return compute::adjacent_difference(x->begin(), x->end(), out, rig.queue);
    });
}

trial boost_unique(boost_rig& rig, const operands& in) {
    return rig.writing<cl_uint>(in.a.size, [&rig, x = rig.input<cl_uint>(in.a)](const auto& out) {
        return compute::unique_copy(x->begin(), x->end(), out, rig.queue);
    });
}

trial boost_partition(boost_rig& rig, const operands& in) {
    return rig.changing(rig.input<cl_uint>(in.a), [=, &rig](const auto& first, const auto& last) {
        compute::stable_partition(first, last, _1 < static_cast<cl_uint>(in.limit), rig.queue);
    });
}

trial boost_merge_sort(boost_rig& rig, const operands& in) {
    return rig.changing(rig.input<cl_uint>(in.a), [&rig](const auto& first, const auto& last) {
        static_assert(comparison_mask == 5);
        BOOST_COMPUTE_FUNCTION(bool, masked_less, (cl_uint a, cl_uint b), { return (a ^ 5) < (b ^ 5); });
        compute::sort(first, last, masked_less, rig.queue);
    });
}

trial boost_merge(boost_rig& rig, const operands& in) {
    return rig.writing<cl_uint>(in.a.size + in.b.size, [&rig, a = rig.input<cl_uint>(in.a),
                                                        b = rig.input<cl_uint>(in.b)](const auto& out) {
        return compute::merge(a->begin(), a->end(), b->begin(), b->end(), out, rig.queue);
    });
}

trial boost_reduce_by_key(boost_rig& rig, const operands& in) {
    const auto keys = rig.input<cl_uint>(in.a);
    const auto values = rig.input<cl_uint>(in.b);
    const auto totals = rig.room<cl_uint>(in.a.size);
    const auto count = std::make_shared<std::size_t>();
    const trial runs = rig.writing<cl_uint>(in.a.size, [=, &rig](const auto& out) {
        const auto ends = compute::reduce_by_key(keys->begin(), keys->end(), values->begin(), out,
                                                 totals->begin(), rig.queue);
        *count = ends.first - out;
        return ends.first;
    });
    return {runs.run, [=, &rig] { return answer{runs.result().digest + 3 * rig.digest(totals, *count)}; }};
}

} // namespace

task_list boost_tasks(void* device) {
    const auto rig = std::make_shared<boost_rig>(compute::device(static_cast<cl_device_id>(device)));
    task_list tasks;
    const auto add = [&](const char* algorithm, const char* type,
                         trial (*make)(boost_rig&, const operands&)) {
        add_cells(tasks, algorithm, type, [=](const operands& in) { return make(*rig, in); });
    };
    add("transform", "f32", boost_multiply_add);
    add("sum", "f32", boost_reduction<compute::plus<float>>);
    add("min", "f32", boost_reduction<compute::min<float>>);
    add("adjacent difference", "u32", boost_adjacent_difference);
    add("inclusive scan", "u32", boost_scan);
    add("reduce_by_key", "u32", boost_reduce_by_key);
    add("unique", "u32", boost_unique);
    add("copy_if", "u32", boost_copy_if);
    add("partition", "u32", boost_partition);
    add("sort", "u32", boost_sort);
    add("sort by key", "u32", boost_sort_by_key);
    add("sort with a comparison", "u32", boost_merge_sort);
    add("merge", "u32", boost_merge);
    add_boost_breadth(tasks, rig);
    return tasks;
}

} // namespace yoke::bench
