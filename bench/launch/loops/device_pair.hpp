/// Two workers made from one device.
#pragma once

#include <yoke/ocl.hpp>
#include <yoke/yoke.hpp>

namespace yoke::bench {

using device_pair = std::array<ocl::device, 2>;

/// A worker for each device, with a context of its own, until the end of the scope.
struct lent_pair {
    explicit lent_pair(const device_pair& devices);
    lent_pair(const lent_pair&) = delete;
    lent_pair& operator=(const lent_pair&) = delete;
    ~lent_pair();

    team workers;
};

enum class cpu_cut { equal, unequal };

/// Two sub-devices of the CPU, the larger first. It prints a line that describes them, or says why there are
/// none that keep to their cores.
std::optional<device_pair> cpu_sub_devices(cpu_cut cut);

} // namespace yoke::bench
