/// The time of `run`, and the host memory that it needs beyond the user's arrays, as the data grows tenfold.
/// Usage: streaming_bench [MIB]. The default is 1,024 with a GPU, else 64.
#include "launch/workloads.hpp"
#include "timing.hpp"

#include <fmt/core.h>

#include <sys/resource.h>

namespace yoke::bench {
namespace {

double peak_resident_mib() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss) / 1024;
}

/// The peak is the whole process's, drivers and their compilers included, so sizes must come in rising order.
void stream(std::size_t mib) {
    const kernel code = multiply_add(1);
    std::vector<float> x(mib * 1024 * 1024 / 2 / sizeof(float));
    std::vector<float> y(x.size());
    fill_input(x);
    for (const worker& each : team::all()) parameters_of(each, code, grid(1)); // all have built it
    const double time = median_seconds({[&] { run_multiply_add(team::all(), code, x, y); }}, 3, 2)[0];
    check_multiply_add(1, x, y);
    const auto size = static_cast<double>(mib);
    fmt::print("{:6} MiB of data: {:8.1f} ms, {:6.1f} ms a GiB, {:4.0f} MiB of other host memory\n", mib,
               time * 1e3, time * 1e3 * 1024 / size, peak_resident_mib() - size);
}

} // namespace
} // namespace yoke::bench

int main(int argc, char** argv) try {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    const bool has_gpu = yoke::team::all()[0].properties().kind != yoke::device_kind::cpu;
    const std::size_t mib = argc > 1 ? std::stoul(argv[1]) : has_gpu ? 1024 : 64;
    yoke::bench::stream(mib);
    yoke::bench::stream(10 * mib);
} catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return 1;
}
