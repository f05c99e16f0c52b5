/// The inputs of rules.hpp and operands.hpp as expressions, and the ways to make a trial of a call to yoke.
#pragma once

#include "algorithms/cells.hpp"
#include "algorithms/rules.hpp"

#include <yoke/yoke.hpp>

#include <memory>

namespace yoke::bench {

/// These run on `team::current()`.
task_list yoke_tasks();
void add_yoke_breadth(task_list& tasks);

inline expr<std::uint32_t> words_at(const expr<std::int64_t>& index, std::uint32_t salt) {
    expr<std::uint32_t> bits = cast<std::uint32_t>(index) + salt * 0x9e3779b9U;
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return bits ^ bits >> 16;
}

inline expr<std::uint32_t> input(std::size_t size, random_words rule) {
    return words_at(indices(size), rule.salt);
}

/// `recipe::at` for each index.
expr<std::int64_t> numbers_from(const recipe& rule);

template <class T>
expr<T> input(std::size_t /*size*/, const following<T>& typed) {
    return cast<T>(numbers_from(typed.rule));
}

inline expr<float> input(std::size_t size, small_floats rule) {
    return words_at(indices(size), rule.salt) >> 22;
}

inline expr<float> input(std::size_t size, random_floats /*rule*/) {
    return cast<std::int32_t>(words_at(indices(size), 1));
}

inline expr<std::uint32_t> input(std::size_t size, keys_in_runs /*rule*/) {
    return (indices(size) + (words_at(indices(size) >> 4, 1) & 15U)) >> 4;
}

inline expr<std::uint32_t> input(std::size_t size, rising_words rule) {
    return indices(size) * 8 + (words_at(indices(size), rule.salt) & 7U);
}

template <class Rule>
auto resident(std::size_t size, Rule rule) {
    array values = input(size, rule);
    values.wait();
    return values;
}

template <class T>
std::uint64_t digest(const array<T>& values) {
    return sum((cast<std::uint64_t>(cast<std::int64_t>(values)) + 1U) * (2 * indices(values.size()) + 1));
}

/// `work(out)` assigns to an array, which keeps its memory from run to run.
template <class T, class Work>
trial writing(const Work& work) {
    const auto out = std::make_shared<array<T>>();
    return {[=] {
                work(*out);
                out->wait();
            },
            [=] { return answer{digest(*out)}; }};
}

/// `work(values)` changes a fresh input.
template <class Rule, class Work>
trial changing(std::size_t size, Rule rule, const Work& work) {
    const auto values = std::make_shared<array<decltype(rule(0))>>();
    return {[=] {
                work(*values);
                values->wait();
            },
            [=] { return answer{digest(*values)}; },
            [=] {
                *values = array<decltype(rule(0))>();
                *values = resident(size, rule);
            }};
}

/// `work()` gives an exact whole number, or a floating one.
template <class Work>
trial asking(const Work& work) {
    const auto found = std::make_shared<answer>();
    return {[=] {
                if constexpr (std::is_floating_point_v<decltype(work())>) {
                    found->number = work();
                } else {
                    found->digest = work();
                }
            },
            [=] { return *found; }};
}

} // namespace yoke::bench
