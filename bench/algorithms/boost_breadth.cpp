#include "algorithms/boost_data.hpp"

#include <boost/compute/algorithm.hpp>
#include <boost/compute/lambda.hpp>

namespace yoke::bench {
namespace {

using compute::lambda::_1;
using word_iterator = compute::buffer_iterator<cl_uint>;

class boost_breadth {
public:
    boost_breadth(task_list& tasks, std::shared_ptr<boost_rig> rig) : tasks_(tasks), rig_(std::move(rig)) {}

    /// `work(first, last, out, queue)` returns the end of what it wrote.
    template <class Rule, class Work>
    void writing(const char* name, Rule rule, Work work) {
        tasks_[name] = [=, rig = rig_](std::size_t size) {
            return rig->writing<cl_uint>(size, [=, x = rig->input(size, rule)](const word_iterator& out) {
                return work(x->begin(), x->end(), out, rig->queue);
            });
        };
    }

    /// `work(first, last, queue)` changes the range if it returns nothing, and else gives an answer.
    template <class Rule, class Work>
    void on_range(const char* name, Rule rule, Work work) {
        tasks_[name] = [=, rig = rig_](std::size_t size) {
            const auto call = [=](const word_iterator& first, const word_iterator& last) {
                return work(first, last, rig->queue);
            };
            if constexpr (std::is_void_v<
                              std::invoke_result_t<decltype(call), word_iterator, word_iterator>>) {
                return rig->changing(rig->input(size, rule), call);
            } else {
                return rig->asking(rig->input(size, rule), call);
            }
        };
    }

    /// `work(a_first, a_last, b_first, b_last, out, queue)` on two sorted halves.
    template <class Work>
    void on_sorted_halves(const char* name, Work work) {
        tasks_[name] = [=, rig = rig_](std::size_t size) {
            const auto a = rig->input(size / 2, rising_words{1});
            const auto b = rig->input(size / 2, rising_words{2});
            return rig->writing<cl_uint>(size, [=](const word_iterator& out) {
                return work(a->begin(), a->end(), b->begin(), b->end(), out, rig->queue);
            });
        };
    }

private:
    task_list& tasks_;
    std::shared_ptr<boost_rig> rig_;
};

void add_boost_moves(task_list& tasks, const std::shared_ptr<boost_rig>& rig, const std::string& suffix,
                     permuted_words::pattern kind) {
    tasks["gather" + suffix] = [rig, kind](std::size_t size) {
        return rig->writing<cl_uint>(
            size, [=, x = rig->input(size, random_words{}),
                   map = rig->input(size, permuted_words{kind, size})](const auto& out) {
                compute::gather(map->begin(), map->end(), x->begin(), out, rig->queue);
                return out + size;
            });
    };
    tasks["scatter" + suffix] = [rig, kind](std::size_t size) {
        return rig->writing<cl_uint>(
            size, [=, x = rig->input(size, random_words{}),
                   map = rig->input(size, permuted_words{kind, size})](const auto& out) {
                compute::scatter(x->begin(), x->end(), map->begin(), out, rig->queue);
                return out + size;
            });
    };
}

void add_boost_pairs(task_list& tasks, const std::shared_ptr<boost_rig>& rig) {
    tasks["inner_product"] = [rig](std::size_t size) {
        return rig->asking(rig->input(size, random_words{1}),
                           [=, y = rig->input(size, random_words{2})](const auto& first, const auto& last) {
                               return compute::inner_product(first, last, y->begin(), cl_uint{0}, rig->queue);
                           });
    };
    tasks["equal"] = [rig](std::size_t size) {
        return rig->asking(rig->input(size, random_words{}),
                           [=, y = rig->input(size, random_words{})](const auto& first, const auto& last) {
                               return compute::equal(first, last, y->begin(), rig->queue);
                           });
    };
}

} // namespace

void add_boost_breadth(task_list& tasks, const std::shared_ptr<boost_rig>& rig) {
    for (const auto& [suffix, kind] : position_patterns) add_boost_moves(tasks, rig, suffix, kind);
    add_boost_pairs(tasks, rig);
    boost_breadth add(tasks, rig);
    const random_words words;
    add.on_range("iota", words, [](const auto& first, const auto& last, auto& queue) {
        compute::iota(first, last, cl_uint{5}, queue);
    });
    add.writing("transform", words, [](const auto& first, const auto& last, const auto& out, auto& queue) {
        return compute::transform(first, last, out, _1 * 3 + 1, queue);
    });
    add.on_range("replace", keys_in_runs{}, [](const auto& first, const auto& last, auto& queue) {
        compute::replace(first, last, cl_uint{7}, cl_uint{9}, queue);
    });
    add.on_range("count_if", words, [](const auto& first, const auto& last, auto& queue) {
        return compute::count_if(first, last, (_1 & 1) != 0, queue);
    });
    add.on_range("minmax", words, [](const auto& first, const auto& last, auto& queue) {
        const auto [least, most] = compute::minmax_element(first, last, queue);
        return std::uint64_t{least.read(queue)} + 3 * std::uint64_t{most.read(queue)};
    });
    add.on_range("all_of", keys_in_runs{}, [](const auto& first, const auto& last, auto& queue) {
        return compute::all_of(first, last, _1 < 1 << 30, queue);
    });
    add.on_range("is_sorted", keys_in_runs{}, [](auto&&... all) { return compute::is_sorted(all...); });
    add.on_range("find", words, [=](const auto& first, const auto& last, auto& queue) {
        return compute::find(first, last, words((last - first) * 3 / 4), queue) - first;
    });
    add.on_range("adjacent_find", words, [](const auto& first, const auto& last, auto& queue) {
        return compute::adjacent_find(first, last, queue) - first;
    });
    add.on_range("reverse", words, [](auto&&... all) { compute::reverse(all...); });
    add.on_range("rotate", words, [](const auto& first, const auto& last, auto& queue) {
        compute::rotate(first, first + (last - first) / 3, last, queue);
    });
    add.on_sorted_halves("set_intersection", [](auto&&... all) { return compute::set_intersection(all...); });
    add.on_sorted_halves("set_union", [](auto&&... all) { return compute::set_union(all...); });
}

} // namespace yoke::bench
