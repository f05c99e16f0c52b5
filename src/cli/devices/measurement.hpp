#pragma once

#include "yoke/team/worker.hpp"

#include <string_view>
#include <vector>

namespace yoke::cli {

struct measurement {
    enum class unit { bytes_per_second, seconds };

    std::string_view name;
    std::string_view description;
    unit in;
    double value = 0;
};

/// Bandwidths and latencies of plain OpenCL commands on a device, by the host's clock. It takes about a
/// second.
std::vector<measurement> measure(const worker& device);

} // namespace yoke::cli
