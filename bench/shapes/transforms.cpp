/// FFTs of complex floats, beside cuFFT.
#include "shapes/table.hpp"

#include <fmt/format.h>

namespace yoke::bench {
namespace {

double time_transform(std::size_t batches, const std::vector<int>& lengths) {
    std::vector<std::size_t> extents{batches};
    extents.insert(extents.end(), lengths.begin(), lengths.end());
    const array_shape shape(extents);
    fourier_job job{batches, lengths, {}};
    const std::vector<float> parts = random_values<float>(2 * shape.elements(), 3);
    for (std::size_t i = 0; i < parts.size(); i += 2) job.values.emplace_back(parts[i], parts[i + 1]);
    std::vector<axis> axes;
    for (std::size_t k = 1; k < extents.size(); ++k) axes.emplace_back(k);
    const auto ours = [&] {
        const array<std::complex<float>> z = reshape(array<std::complex<float>>(job.values), shape);
        return time_yoke([&] { return fft(z, axes); });
    };
    return print_job(fmt::format("{} FFTs of {}", batches, fmt::join(lengths, " x ")), ours, by_cufft(job),
                     2e-6);
}

} // namespace

void time_transforms(std::size_t side) {
    const std::size_t elements = side * side;
    const int half = static_cast<int>(side / 2);
    const double product = time_transform(elements / 1024, {1024}) * time_transform(1, {half * half}) *
                           time_transform(1, {half, half}) * time_transform(50'000 * elements >> 26U, {1000});
    fmt::print("| the geometric mean of those four | | | {:.2f} |\n", std::pow(product, 0.25));
    time_transform(elements / 512, {192});
    time_transform(elements / 4096, {1009});
    time_transform(3, {half * 3 / 4, half / 2});
    time_transform(1, {half / 16, half / 16, half / 16});
}

} // namespace yoke::bench
