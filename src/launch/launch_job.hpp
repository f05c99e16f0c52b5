#pragma once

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

    const argument_request& operator[](std::size_t index) const { return arguments[index].request(); }
};

inline bool is_data(const argument_request& use) {
    return use.role != argument_role::value && use.role != argument_role::local;
}

inline bool is_written(const argument_request& use) {
    return is_data(use) && use.role != argument_role::in;
}

inline std::size_t bytes_of(const argument_request& use) {
    return use.data.elements.size * use.data.elements.type.size;
}

inline std::byte* host_bytes_of(const argument_request& use) {
    return static_cast<std::byte*>(use.data.elements.data);
}

} // namespace yoke::detail
