#pragma once

#include "shapes/outcome.hpp"

#include <yoke/yoke.hpp>

namespace yoke::bench {

template <class T>
std::vector<double> samples_of(const array<T>& values) {
    const auto step = static_cast<std::ptrdiff_t>(sample_step(values.size()));
    return as_reals(array<T>(reshape(values, {-1})(slice({}, {}, step))).to_vector());
}

template <class T>
std::vector<T> random_values(std::size_t count, std::uint64_t seed) {
    return array<T>(random_stream(seed).uniform<T>(count, -1, 1)).to_vector();
}

template <class Make>
outcome time_yoke(const Make& make) {
    decltype(make()) result;
    const double seconds = seconds_of([&] { (result = make()).wait(); });
    return {"yoke", seconds, samples_of(result)};
}

/// Calls `ours` with the best device as the current team, and then with all, and prints a row for each peer.
/// Throws if a result differs by more than `tolerance` of its norm. Returns the fastest peer's time over
/// ours.
double print_job(const std::string& name, const std::function<outcome()>& ours, const outcomes& peers,
                 double tolerance);

/// `side` is that of the largest square matrix; the other sizes follow it.
void time_views(std::size_t side);
void time_products(std::size_t side);
void time_transforms(std::size_t side);
void time_sparse(std::size_t side);

} // namespace yoke::bench
