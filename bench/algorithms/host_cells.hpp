/// The cells that OpenMP and oneTBB do alike. `Threads` has `count()`, and `for_each(n, work)` that shares
/// the calls of `work(0)` to `work(n - 1)` among them.
#pragma once

#include "algorithms/cells.hpp"
#include "algorithms/host_data.hpp"

#include <algorithm>
#include <numeric>

namespace yoke::bench {

/// Calls `work(piece, first, last)` for one piece of the indices on each thread.
template <class Threads, class Work>
void for_pieces(std::size_t size, const Work& work) {
    const std::size_t pieces = Threads::count();
    Threads::for_each(
        pieces, [&](std::size_t piece) { work(piece, size * piece / pieces, size * (piece + 1) / pieces); });
}

/// Only the library's own threads touch the data, so that no others are spinning while it is timed.
template <class Threads, class T>
void fill_with(const host_data<T>& values, const recipe& rule) {
    for_pieces<Threads>(rule.size, [&](std::size_t /*piece*/, std::size_t first, std::size_t last) {
        for (std::size_t i = first; i < last; ++i) values[i] = static_cast<T>(rule.at(i));
    });
}

template <class Threads, class T>
host_data<T> filled_with(const recipe& rule) {
    const host_data<T> values(rule.size);
    fill_with<Threads>(values, rule);
    return values;
}

/// Element p is the sum of `term(x[i])` over the pieces before p, and the last is that over all.
template <class Threads, class Total, class T, class Term>
std::vector<Total> totals_before_pieces(const T* x, std::size_t size, Term term) {
    std::vector<Total> totals(Threads::count() + 1);
    for_pieces<Threads>(size, [&](std::size_t piece, std::size_t first, std::size_t last) {
        Total total = 0;
#pragma omp simd reduction(+ : total) simdlen(16)
        for (std::size_t i = first; i < last; ++i) total += term(x[i]);
        totals[piece + 1] = total;
    });
    std::partial_sum(totals.begin(), totals.end(), totals.begin());
    return totals;
}

template <class Threads>
trial host_sum(const operands& in) {
    const auto total = std::make_shared<float>();
    return {[=, x = filled_with<Threads, float>(in.a)] {
                *total = totals_before_pieces<Threads, float>(x.begin(), in.a.size, std::identity{}).back();
            },
            [=] { return answer{digest_term(*total, 0)}; }};
}

/// It counts, and then copies without a branch on the condition.
template <class Threads>
trial host_copy_if(const operands& in) {
    using word = std::uint32_t;
    const auto chosen = [limit = static_cast<word>(in.limit)](word value) -> word {
        return value < limit ? 1 : 0;
    };
    const host_data<word> out(in.a.size);
    const auto count = std::make_shared<std::size_t>();
    return {[=, x = filled_with<Threads, word>(in.a)] {
                const auto starts = totals_before_pieces<Threads, word>(x.begin(), in.a.size, chosen);
                for_pieces<Threads>(
                    in.a.size, [&](std::size_t piece, std::size_t first, std::size_t /*last*/) {
                        const auto is_chosen = chosen; // A copy, which the stores cannot change.
                        const word* from = x.begin() + first;
                        word* const end = out.begin() + starts[piece + 1];
                        for (word* to = out.begin() + starts[piece]; to != end; ++from) {
                            const word value = *from;
                            *to = value;
                            to += is_chosen(value);
                        }
                    });
                *count = starts.back();
            },
            [=] { return answer{out.digest(*count)}; }};
}

/// `Threads` also has `scan(x, size, out)` and `sort(first, last)`.
template <class Threads>
task_list host_cells() {
    using word = std::uint32_t;
    task_list tasks;
    add_cells(tasks, "sum", "f32", host_sum<Threads>);
    add_cells(tasks, "copy_if", "u32", host_copy_if<Threads>);
    add_cells(tasks, "inclusive scan", "u32", [](const operands& in) {
        const host_data<word> out(in.a.size);
        return trial{
            [=, x = filled_with<Threads, word>(in.a)] { Threads::scan(x.begin(), in.a.size, out.begin()); },
            [=] { return answer{out.digest()}; }};
    });
    add_cells(tasks, "sort", "u32", [](const operands& in) {
        const host_data<word> x(in.a.size);
        return trial{[=] { Threads::sort(x.begin(), x.end()); }, [=] { return answer{x.digest()}; },
                     [=] { fill_with<Threads>(x, in.a); }};
    });
    return tasks;
}

} // namespace yoke::bench
