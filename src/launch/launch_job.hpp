#pragma once

#include "base/index_range.hpp"
#include "yoke/compile/kernel.hpp"
#include "yoke/launch/argument.hpp"
#include "yoke/launch/grid.hpp"
#include "yoke/team/team.hpp"

#include <span>

namespace yoke::detail {

/// What the caller of `run` asked for.
struct launch_job {
    const team& workers;
    const kernel& code;
    const grid_request& items;
    std::span<const argument> arguments;

    /// Only in a `partial_launch`: for each argument, the bytes of its data that its pointer leads to.
    std::span<const index_range> held = {};

    const argument_request& operator[](std::size_t index) const { return arguments[index].request(); }
};

inline bool is_data(const argument_request& use) {
    return use.role != argument_role::value && use.role != argument_role::local &&
           use.role != argument_role::null;
}

inline bool is_written(const argument_request& use) {
    return is_data(use) && use.role != argument_role::in;
}

inline bool is_host_data(const argument_request& use) {
    return is_data(use) && !use.data.on_device && !use.data.array;
}

inline std::size_t bytes_of(const argument_request& use) {
    return use.data.elements.size * use.data.elements.type.size;
}

inline std::byte* host_bytes_of(const argument_request& use) {
    return static_cast<std::byte*>(use.data.elements.data);
}

/// The bytes of a host argument that are in this process's memory, and the address of one of them.
inline index_range held_bytes(const launch_job& job, std::size_t index) {
    return job.held.empty() ? index_range{0, bytes_of(job[index])} : job.held[index];
}

inline std::byte* host_address(const launch_job& job, std::size_t index, std::size_t byte) {
    return host_bytes_of(job[index]) + (byte - held_bytes(job, index).begin);
}

} // namespace yoke::detail
