#include "algorithms/yoke_data.hpp"

#include <functional>

namespace yoke::bench {
namespace {

template <class T>
array<T> resident(const recipe& rule) {
    return bench::resident(rule.size, following<T>{rule});
}

constexpr auto own_operator = []<class T>(const expr<T>& a, const expr<T>& b) {
    if constexpr (std::is_integral_v<T>) {
        return a ^ b;
    } else {
        return where(a < b, b, a);
    }
};

constexpr auto own_less = []<class T>(const expr<T>& a, const expr<T>& b) {
    if constexpr (std::is_integral_v<T>) {
        return (a ^ comparison_mask) < (b ^ comparison_mask);
    } else {
        return abs(a) < abs(b);
    }
};

/// `work(x)` gives an array or a number.
template <class T, class Work>
auto reading(Work work) {
    return [=](const operands& in) {
        const auto call = [=, x = resident<T>(in.a)] { return work(x); };
        if constexpr (array_like<decltype(call())>) {
            return writing<value_t<decltype(call())>>([=](auto& out) { out = call(); });
        } else {
            return asking([=] { return digest_term(call(), 0); });
        }
    };
}

/// `work(x, limit)` changes a fresh input.
template <class T, class Work>
auto in_place(Work work) {
    return [=](const operands& in) {
        return changing(in.a.size, following<T>{in.a},
                        [=](array<T>& x) { work(x, static_cast<T>(in.limit)); });
    };
}

/// `work()` gives the runs' keys and values. Two large results would not fit the card at once.
template <class Work>
trial finding_runs(std::size_t size, const Work& work) {
    const auto out = std::make_shared<decltype(work())>();
    return {[=] {
                *out = work();
                out->keys.wait();
                out->values.wait();
            },
            [=] { return answer{digest(out->keys) + 3 * digest(out->values)}; },
            [=] {
                if (size > 100'000'000) *out = {};
            }};
}

template <class T>
trial yoke_sort_by_key(const operands& in) {
    const auto values = std::make_shared<array<std::uint32_t>>();
    const trial keys =
        changing(in.a.size, following<T>{in.a}, [=](array<T>& sorted) { sort_by_key(sorted, *values); });
    return {[=] {
                keys.run();
                values->wait();
            },
            [=] { return answer{keys.result().digest + 3 * digest(*values)}; },
            [=] {
                keys.reset();
                *values = array<std::uint32_t>();
                *values = resident<std::uint32_t>(in.b);
            }};
}

template <class T>
void add_yoke_cells(task_list& tasks, const char* type) {
    using input = const array<T>&;
    const auto add = [&](const char* algorithm, const std::function<trial(const operands&)>& set_up) {
        add_cells(tasks, algorithm, type, set_up);
    };
    add("transform", [](const operands& in) {
        return writing<T>([a = resident<T>(in.a), b = resident<T>(in.b),
                           c = resident<T>(in.c)](array<T>& out) { out = a * b + c; });
    });
    add("adjacent difference", reading<T>([](input x) { return adjacent_difference(x); }));
    add("sum", reading<T>([](input x) { return sum(x); }));
    add("min", reading<T>([](input x) { return min(x); }));
    add("argmin", reading<T>([](input x) { return argmin(x); }));
    add("reduce with an operator", reading<T>([](input x) { return reduce(x, T{0}, own_operator); }));
    add("row sums", [](const operands& in) {
        const array<T> matrix = reshape(resident<T>(in.a), {in.a.size / in.columns, in.columns});
        return writing<total_of<T>>([=](auto& out) { out = sum(matrix, axis(1)); });
    });
    add("inclusive scan", reading<T>([](input x) { return inclusive_scan(x); }));
    add("exclusive scan", reading<T>([](input x) { return exclusive_scan(x); }));
    add("scan with an operator", reading<T>([](input x) { return inclusive_scan(x, own_operator); }));
    add("scan by key", [](const operands& in) {
        return writing<T>([keys = resident<T>(in.a), values = resident<T>(in.b)](array<T>& out) {
            out = inclusive_scan_by_key(keys, values);
        });
    });
    add("reduce_by_key", [](const operands& in) {
        return finding_runs(in.a.size, [keys = resident<T>(in.a), values = resident<T>(in.b)] {
            return reduce_by_key(keys, values, std::plus{});
        });
    });
    add("run_length_encode", [](const operands& in) {
        return finding_runs(in.a.size, [keys = resident<T>(in.a)] { return run_length_encode(keys); });
    });
    add("unique", in_place<T>([](array<T>& x, T /*limit*/) { unique(x); }));
    add("copy_if", [](const operands& in) {
        return writing<T>([x = resident<T>(in.a), limit = static_cast<T>(in.limit)](array<T>& out) {
            out = copy_if(x, x < limit);
        });
    });
    add("partition", in_place<T>([](array<T>& x, T limit) { partition(x, x < limit); }));
    add("sort", in_place<T>([](array<T>& x, T /*limit*/) { sort(x); }));
    add("sort by key", yoke_sort_by_key<T>);
    add("sort with a comparison", in_place<T>([](array<T>& x, T /*limit*/) { sort(x, own_less); }));
    add("merge", [](const operands& in) {
        return writing<T>(
            [a = resident<T>(in.a), b = resident<T>(in.b)](array<T>& out) { out = merge(a, b); });
    });
    add("histogram", [](const operands& in) {
        return writing<std::uint64_t>([x = resident<T>(in.a), high = in.limit](auto& out) {
            out = histogram(x, histogram_bins, 0, high);
        });
    });
}

} // namespace

expr<std::int64_t> numbers_from(const recipe& rule) {
    using word = std::uint32_t;
    using wide = std::uint64_t;
    static const function<std::int64_t(wide, word, word, word, word, wide, wide, word, word, wide, wide)> at(
        source::from_string(R"(
uint hashed(ulong index, uint salt) {
    uint bits = (uint)index + salt * 0x9e3779b9U;
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return bits ^ bits >> 16;
}
long recipe_at(ulong index, uint salt, uint run_jitter, uint run_shift, uint run_skew, ulong rise, ulong noise,
               uint shift, uint skew, ulong set_bits, ulong offset) {
    const ulong run = (index + (hashed(index >> 4, salt) & run_jitter)) >>
                      (run_shift + ((hashed(index >> 12, salt) & 0xffffU) * run_skew >> 16));
    const uint low = hashed(run, salt + 100);
    const ulong bits = run * rise + (((ulong)hashed(run, salt) << 32 | low) & noise);
    return (long)((bits >> (shift + ((low & 0xffffU) * skew >> 16)) | set_bits) - offset);
})"),
        "recipe_at");
    return at(indices(rule.size) + rule.first, rule.salt, rule.run_jitter, rule.run_shift, rule.run_skew,
              rule.step, rule.noise, rule.shift, rule.skew, rule.set_bits, rule.offset);
}

task_list yoke_tasks() {
    task_list tasks;
    for_each_type([&](auto element, const char* type) { add_yoke_cells<decltype(element)>(tasks, type); });
    add_yoke_breadth(tasks);
    return tasks;
}

} // namespace yoke::bench
