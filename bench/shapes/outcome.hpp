/// What the libraries in shapes_bench have in common.
#pragma once

#include "algorithms/measuring.hpp"

#include <complex>
#include <span>

namespace yoke::bench {

/// One library's time for a job, and samples of its result: all of a sparse product, whose long rows are
/// few, and else every `sample_step`th element.
struct outcome {
    std::string who;
    double seconds = 0;
    std::vector<double> samples; ///< Two for a complex element.
};

using outcomes = std::vector<outcome>;

/// peers.py has the same rule.
inline std::size_t sample_step(std::size_t elements) {
    return elements / 2003 | 1U;
}

template <class T>
std::vector<double> as_reals(const std::vector<T>& values) {
    std::vector<double> reals;
    for (const T& each : values) {
        reals.push_back(std::real(each));
        if constexpr (!std::is_floating_point_v<T>) reals.push_back(std::imag(each));
    }
    return reals;
}

/// `run` returns when its work is done.
inline double seconds_of(const std::function<void()>& run) {
    return measure({run, [] { return answer{}; }}).seconds;
}

/// The product of two square matrices.
template <class T>
struct dense_job {
    std::size_t side;
    std::vector<T> a, b;
};

struct fourier_job {
    std::size_t batches;
    std::vector<int> lengths; ///< The outermost first.
    std::vector<std::complex<float>> values;
};

/// The product of a square matrix and a vector.
struct sparse_job {
    std::vector<int> row_starts{0};
    std::vector<int> columns;
    std::vector<double> values;
    std::vector<double> x;
};

/// Each of these is empty if its library was not found, or has no device.
outcomes by_cublas(const dense_job<float>& job);
outcomes by_cublas(const dense_job<double>& job);
outcomes by_cufft(const fourier_job& job);
outcomes by_cusparse(const sparse_job& job);

} // namespace yoke::bench
