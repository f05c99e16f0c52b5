/// A CSR matrix of doubles times a vector, beside cuSPARSE and a loop on the host.
#include "algorithms/rules.hpp"
#include "shapes/table.hpp"

#include <fmt/core.h>

namespace yoke::bench {
namespace {

void end_row(sparse_job& job) {
    job.row_starts.push_back(static_cast<int>(job.columns.size()));
}

sparse_job five_points(int side) {
    sparse_job job;
    for (int i = 0; i < side * side; ++i) {
        for (const int j :
             {i - side, i % side == 0 ? -1 : i - 1, i, (i + 1) % side == 0 ? -1 : i + 1, i + side})
            if (j >= 0 && j < side * side) job.columns.push_back(j);
        end_row(job);
    }
    return job;
}

/// One row in `k` has over `least * k^exponent` entries, and low columns are likelier.
sparse_job power_law(int rows, double least, double exponent) {
    const auto fraction = [](std::uint32_t salt, std::size_t index) {
        return (random_words{salt}(index) + 0.5) / 0x1p32;
    };
    sparse_job job;
    for (int i = 0; i < rows; ++i) {
        const double length = std::min(least * std::pow(fraction(1, i), -exponent), rows / 4.0);
        for (int k = 0; k < static_cast<int>(length); ++k)
            job.columns.push_back(static_cast<int>(rows * std::pow(fraction(2, job.columns.size()), 2)));
        std::sort(job.columns.begin() + job.row_starts.back(), job.columns.end());
        end_row(job);
    }
    return job;
}

outcome by_the_host(const sparse_job& job) {
    std::vector<double> y(job.x.size());
    const double seconds = seconds_of([&] {
        for (std::size_t row = 0; row < y.size(); ++row) {
            double sum = 0;
            for (int i = job.row_starts[row]; i < job.row_starts[row + 1]; ++i)
                sum += job.values[i] * job.x[job.columns[i]];
            y[row] = sum;
        }
    });
    return {"one core", seconds, y};
}

void time_matrix(const char* kind, sparse_job job) {
    const std::size_t rows = job.row_starts.size() - 1;
    job.values = random_values<double>(job.columns.size(), 4);
    job.x = random_values<double>(rows, 5);
    outcomes peers = by_cusparse(job);
    peers.push_back(by_the_host(job));
    const auto ours = [&] {
        const csr_matrix<double> matrix(team::current(), rows, rows, job.row_starts, job.columns, job.values);
        const array<double> x(job.x);
        array<double> y;
        const double seconds = seconds_of([&] { (y = matmul(matrix, x)).wait(); });
        return outcome{"yoke", seconds, y.to_vector()};
    };
    print_job(fmt::format("CSR, {}, {} rows, {} entries", kind, rows, job.columns.size()), ours, peers,
              1e-13);
}

} // namespace

void time_sparse(std::size_t side) {
    const int grid = static_cast<int>(side * 250 / 1024);
    time_matrix("five points", five_points(grid));
    time_matrix("five points", five_points(grid * 2 / 3));
    time_matrix("power law", power_law(grid * grid / 2, 3, 0.8));
    time_matrix("power law", power_law(grid * grid / 13, 25, 0.6));
}

} // namespace yoke::bench
