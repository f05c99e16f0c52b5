#include "algorithm/tune/workloads.hpp"

#include "yoke/algorithm/histogram.hpp"
#include "yoke/algorithm/merge.hpp"
#include "yoke/algorithm/move.hpp"
#include "yoke/algorithm/reduce.hpp"
#include "yoke/algorithm/runs.hpp"
#include "yoke/algorithm/scan.hpp"
#include "yoke/algorithm/select.hpp"
#include "yoke/algorithm/sort.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <random>

namespace yoke::detail {

workload_input::workload_input(const team& one_worker, std::size_t size) : alone(one_worker), order(size) {
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::shuffle(order, std::mt19937_64(size));
}

namespace workloads {
namespace {

std::uint64_t scrambled(std::uint64_t number) {
    number *= 0x9e3779b97f4a7c15;
    number = (number ^ number >> 32) * 0xd6e8feb86659fd93;
    return number ^ number >> 32;
}

template <class T, class Element>
std::vector<T> listed(std::size_t size, const Element& element) {
    std::vector<T> values(size);
    for (std::size_t i = 0; i < size; ++i) values[i] = static_cast<T>(element(i));
    return values;
}

/// `values[order[i]]` for each i. Sorting that gives `values`, so the host never has to sort.
template <class T>
std::vector<T> shuffled(const std::vector<T>& values, const workload_input& input) {
    return listed<T>(values.size(), [&](std::size_t i) { return values[input.order[i]]; });
}

/// Rising over the whole range of `T`, each `repeats` times.
template <class T>
std::vector<T> rising(std::size_t size, std::size_t repeats) {
    const std::uint64_t step = std::numeric_limits<T>::max() / (size / repeats + 1);
    return listed<T>(size, [&](std::size_t i) { return i / repeats * step + scrambled(i / repeats) % step; });
}

template <class Call>
double seconds_of(const Call& call) {
    const auto start = std::chrono::steady_clock::now();
    call();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class T>
std::string named(std::string_view call) {
    return fmt::format("{}, {} bits", call, 8 * sizeof(T));
}

/// A result's memory goes to the next run, so a kernel that wrote nothing would pass unless it is wiped.
template <class T>
void wipe(array<T>& result) {
    array<T> old = std::exchange(result, {});
    if (old.empty()) return;
    old = T{0};
    old.wait();
}

/// A copy that shares no memory, so that a call that changes it has no copying to do.
template <class T>
array<T> own_copy(const array<T>& values) {
    array<T> copy = cast<T>(values ^ T{0});
    copy.wait();
    return copy;
}

/// Times `call(result)`, where `result` begins as a copy of `start`.
template <class T>
timed_call changing(std::string name, std::size_t elements, array<T> start, std::vector<T> expected,
                    std::function<void(array<T>&)> call) {
    const auto result = std::make_shared<array<T>>();
    return {std::move(name), elements,
            [result, start = std::move(start), call = std::move(call)] {
                wipe(*result);
                array<T> made = start.empty() ? start : own_copy(start);
                const double seconds = seconds_of([&] {
                    call(made);
                    made.wait();
                });
                *result = std::move(made);
                return seconds;
            },
            [result, expected = std::move(expected)] { return result->to_vector() == expected; }};
}

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

} // namespace

template <class T>
timed_call sum(const workload_input& input) {
    // So few ones that every order of floating additions is exact.
    const auto host = listed<T>(input.order.size(), [](std::size_t i) {
        return std::is_integral_v<T> ? scrambled(i) : uint64_t{scrambled(i) % 8 == 0};
    });
    const auto total = std::make_shared<T>();
    return {
        named<T>("sum"), host.size(),
        [total, x = array<T>(input.alone, host)] { return seconds_of([&] { *total = yoke::sum(x); }); },
        [total, expected = std::accumulate(host.begin(), host.end(), T{})] { return *total == expected; }};
}

template <class T>
timed_call scan(const workload_input& input) {
    auto host = listed<T>(input.order.size(), scrambled);
    const array<T> x(input.alone, host);
    std::partial_sum(host.begin(), host.end(), host.begin());
    return changing<T>(named<T>("scan"), x.size(), {}, std::move(host),
                       [x](array<T>& out) { out = yoke::inclusive_scan(x); });
}

template <class T>
timed_call copy_if(const workload_input& input) {
    auto host = listed<T>(input.order.size(), scrambled);
    const array<T> x(input.alone, host);
    std::erase_if(host, [](T value) { return value % 2 == 0; });
    return changing<T>(named<T>("copy_if"), x.size(), {}, std::move(host),
                       [x](array<T>& out) { out = yoke::copy_if(x, (x & T{1}) != T{0}); });
}

template <class T>
timed_call reduce_by_key(const workload_input& input) {
    const auto host = listed<T>(input.order.size(), scrambled);
    std::vector<T> totals;
    const auto host_keys = listed<uint32_t>(host.size(), [&](std::size_t i) {
        if (i == 0 || input.order[i] % 64 == 0) totals.push_back(0);
        totals.back() += host[i];
        return totals.size();
    });
    return changing<T>(named<T>("reduce_by_key"), host.size(), {}, totals,
                       [keys = array<uint32_t>(input.alone, host_keys), x = array<T>(input.alone, host)](
                           array<T>& out) { out = yoke::reduce_by_key(keys, x, std::plus{}).values; });
}

template <class T>
timed_call sort(const workload_input& input) {
    const auto sorted = rising<T>(input.order.size(), 1);
    return changing<T>(named<T>("sort"), sorted.size(), array<T>(input.alone, shuffled(sorted, input)),
                       sorted, [](array<T>& keys) { yoke::sort(keys); });
}

template <class T>
timed_call sort_by_comparison(const workload_input& input) {
    const auto sorted = rising<T>(input.order.size(), 1);
    return changing<T>(named<T>("sort with less"), sorted.size(),
                       array<T>(input.alone, shuffled(sorted, input)), sorted,
                       [](array<T>& keys) { yoke::sort(keys, std::less{}); });
}

/// Each key comes twice, and its value is its index, so the values show whether the sort is stable.
template <class T>
timed_call sort_by_key(const workload_input& input) {
    const std::size_t size = input.order.size();
    const auto sorted = rising<T>(size, 2);
    std::vector<T> moved(size);
    for (std::size_t i = 0; i < size; ++i) moved[input.order[i]] = static_cast<T>(i);
    for (std::size_t i = 1; i < size; i += 2)
        if (moved[i] < moved[i - 1]) std::swap(moved[i], moved[i - 1]);
    const auto keys = std::make_shared<array<T>>();
    timed_call call =
        changing<T>(named<T>("sort_by_key"), size, array<T>(input.alone, listed<T>(size, std::identity{})),
                    std::move(moved), [keys](array<T>& values) { yoke::sort_by_key(*keys, values); });
    call.run = [keys, run = call.run, start = array<T>(input.alone, shuffled(sorted, input))] {
        *keys = own_copy(start);
        return run();
    };
    call.is_right = [keys, sorted, values_are_right = std::move(call.is_right)] {
        return values_are_right() && keys->to_vector() == sorted;
    };
    return call;
}

template <class T>
timed_call shuffled_scatter(const workload_input& input) {
    const auto host = listed<T>(input.order.size(), scrambled);
    return changing<T>(named<T>("shuffled scatter"), host.size(),
                       array<T>::filled(input.alone, host.size(), 0), host,
                       [values = array<T>(input.alone, shuffled(host, input)),
                        positions = array<uint32_t>(input.alone, input.order)](array<T>& target) {
                           yoke::scatter(values, positions, target);
                       });
}

timed_call ordered_scatter(const workload_input& input) {
    const auto host = listed<uint32_t>(input.order.size(), scrambled);
    return changing<uint32_t>(
        "scatter in order", host.size(), array<uint32_t>::filled(input.alone, host.size(), 0), host,
        [values = array<uint32_t>(input.alone, host),
         positions = array<uint32_t>(input.alone, listed<uint32_t>(host.size(), std::identity{}))](
            array<uint32_t>& target) { yoke::scatter(values, positions, target); });
}

timed_call shuffled_gather(const workload_input& input) {
    const auto host = listed<uint32_t>(input.order.size(), scrambled);
    return changing<uint32_t>("shuffled gather", host.size(), {}, shuffled(host, input),
                              [x = array<uint32_t>(input.alone, host),
                               positions = array<uint32_t>(input.alone, input.order)](array<uint32_t>& out) {
                                  out = yoke::gather(x, positions);
                              });
}

timed_call histogram(const workload_input& input) {
    constexpr std::size_t bins = 256;
    std::vector<uint64_t> counts(bins);
    const auto host = listed<uint32_t>(input.order.size(), [](std::size_t i) { return scrambled(i) % bins; });
    for (const uint32_t bin : host) ++counts[bin];
    return changing<uint64_t>(
        "histogram", host.size(), {}, counts,
        [x = array<uint32_t>(input.alone, host)](array<uint64_t>& out) { out = yoke::histogram(x, bins); });
}

timed_call set_intersection(const workload_input& input) {
    const auto all = rising<uint32_t>(input.order.size(), 1);
    std::vector<uint32_t> odd = all;
    std::erase_if(odd, [](uint32_t value) { return value % 2 == 0; });
    return changing<uint32_t>("set_intersection", all.size(), {}, odd,
                              [a = array<uint32_t>(input.alone, all), b = array<uint32_t>(input.alone, odd)](
                                  array<uint32_t>& out) { out = yoke::set_intersection(a, b); });
}

template timed_call sum<float>(const workload_input&);
template timed_call sum<uint64_t>(const workload_input&);
template timed_call scan<uint8_t>(const workload_input&);
template timed_call copy_if<uint8_t>(const workload_input&);

#define YOKE_OF_4_AND_8_BYTES(name)                                                                          \
    template timed_call name<uint32_t>(const workload_input&);                                               \
    template timed_call name<uint64_t>(const workload_input&)
YOKE_OF_4_AND_8_BYTES(scan);
YOKE_OF_4_AND_8_BYTES(copy_if);
YOKE_OF_4_AND_8_BYTES(reduce_by_key);
YOKE_OF_4_AND_8_BYTES(sort);
YOKE_OF_4_AND_8_BYTES(sort_by_key);
YOKE_OF_4_AND_8_BYTES(sort_by_comparison);
YOKE_OF_4_AND_8_BYTES(shuffled_scatter);
#undef YOKE_OF_4_AND_8_BYTES

} // namespace workloads
} // namespace yoke::detail
