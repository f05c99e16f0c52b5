/// How long the README's first example takes to compile, beside the same job in Boost.Compute.
#include "timing.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <functional>

namespace {

/// A command that compiles `file`, and throws if that fails.
std::function<void()> compiling(std::string_view file, std::string_view level) {
    return [command = fmt::format("'{0}' -std=c++20 {1} -w -DCL_TARGET_OPENCL_VERSION=300 -I'{2}/include' -c "
                                  "'{2}/{3}' -o /dev/null",
                                  YOKE_COMPILER, level, YOKE_CHECKOUT, file)] {
        if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
    };
}

} // namespace

int main() try {
    for (const char* level : {"-O0", "-O2"}) {
        const std::vector<double> times =
            yoke::bench::median_seconds({compiling("examples/quick_start.cpp", level),
                                         compiling("bench/compile_time/boost_quick_start.cpp", level)},
                                        9, 0);
        fmt::print("{}: yoke {:.2f} s, Boost.Compute {:.2f} s: {:.2f} of the time\n", level, times[0],
                   times[1], times[0] / times[1]);
    }
} catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return 1;
}
