#include "algorithms/yoke_data.hpp"

#include <numeric>

namespace yoke::bench {
namespace {

using word_array = array<std::uint32_t>;

class yoke_breadth {
public:
    explicit yoke_breadth(task_list& tasks) : tasks_(tasks) {}

    /// `work(x)` gives an array, an expression or a number.
    template <class Rule, class Work>
    void reading(const char* name, Rule rule, Work work) {
        tasks_[name] = [=](std::size_t size) {
            return of_call([=, x = resident(size, rule)] { return work(x); });
        };
    }

    template <class Rule, class Work>
    void reading_two(const char* name, Rule a, Rule b, std::size_t divisor, Work work) {
        tasks_[name] = [=](std::size_t size) {
            return of_call(
                [=, x = resident(size / divisor, a), y = resident(size / divisor, b)] { return work(x, y); });
        };
    }

    template <class Rule, class Work>
    void in_place(const char* name, Rule rule, Work work) {
        tasks_[name] = [=](std::size_t size) { return changing(size, rule, work); };
    }

private:
    template <class Call>
    static trial of_call(const Call& call) {
        if constexpr (array_like<decltype(call())>) {
            return writing<value_t<decltype(call())>>([=](auto& out) { out = call(); });
        } else {
            return asking(call);
        }
    }

    task_list& tasks_;
};

void add_yoke_moves(task_list& tasks, const std::string& suffix, permuted_words::pattern kind) {
    const auto positions = [kind](std::size_t size) -> word_array {
        return permuted_words{kind, size}.at(cast<std::uint32_t>(indices(size)));
    };
    tasks["gather" + suffix] = [=](std::size_t size) {
        return writing<std::uint32_t>([x = resident(size, random_words{}),
                                       map = positions(size)](word_array& out) { out = gather(x, map); });
    };
    tasks["scatter" + suffix] = [=](std::size_t size) {
        return writing<std::uint32_t>(
            [x = resident(size, random_words{}), map = positions(size)](word_array& out) {
                if (out.empty()) out = word_array(x.size());
                scatter(x, map, out);
            });
    };
}

trial yoke_upload(std::size_t size) {
    const auto host = std::make_shared<std::vector<std::uint32_t>>(size);
    std::iota(host->begin(), host->end(), 0);
    return writing<std::uint32_t>([=](auto& out) { out = array<std::uint32_t>(*host); });
}

} // namespace

void add_yoke_breadth(task_list& tasks) {
    for (const auto& [suffix, kind] : position_patterns) add_yoke_moves(tasks, suffix, kind);
    tasks["upload"] = yoke_upload;
    yoke_breadth add(tasks);
    const random_words words;
    const keys_in_runs runs;
    add.in_place("iota", words, [](word_array& x) { x = iota(x.size(), 5U); });
    add.reading("transform", words, [](const word_array& x) { return x * 3U + 1U; });
    add.in_place("replace", runs, [](word_array& x) { replace(x, 7, 9); });
    add.reading("count_if", words, [](const word_array& x) { return count(x & 1U); });
    add.reading_two(
        "inner_product", random_words{1}, random_words{2}, 1,
        [](const word_array& x, const word_array& y) { return static_cast<std::uint32_t>(dot(x, y)); });
    add.reading("minmax", words, [](const word_array& x) {
        const auto [least, most] = minmax(x);
        return std::uint64_t{least} + 3 * std::uint64_t{most};
    });
    add.reading("all_of", runs, [](const word_array& x) { return all(x < 1U << 30); });
    add.reading_two("equal", words, words, 1,
                    [](const word_array& x, const word_array& y) { return equal(x, y); });
    add.reading("is_sorted", runs, [](const word_array& x) { return is_sorted(x); });
    add.reading("find", words, [=](const word_array& x) { return find(x, words(x.size() * 3 / 4)); });
    add.reading("adjacent_find", words, [](const word_array& x) { return adjacent_find(x); });
    add.in_place("reverse", words, [](word_array& x) { reverse(x); });
    add.in_place("rotate", words, [](word_array& x) { rotate(x, x.size() / 3); });
    const auto on_sorted_halves = [&](const char* name, auto work) {
        add.reading_two(name, rising_words{1}, rising_words{2}, 2, work);
    };
    on_sorted_halves("set_intersection",
                     [](const word_array& a, const word_array& b) { return set_intersection(a, b); });
    on_sorted_halves("set_union", [](const word_array& a, const word_array& b) { return set_union(a, b); });
    add.reading("quantile", random_floats{}, [](const array<float>& x) { return quantile(x, 0.99); });
    add.reading("reproducible sum", small_floats{},
                [](const array<float>& x) { return sum(x, reproducible); });
}

} // namespace yoke::bench
