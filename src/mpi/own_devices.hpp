#pragma once

#include "mpi/communicator.hpp"
#include "yoke/team/team.hpp"

#include <optional>
#include <string_view>

namespace yoke::detail {

/// Collective. This rank's part of its machine's devices: of those that `selector` names, or else of
/// `team::all()`. A part of a CPU is an adopted worker. Throws `no_device` if no rank finds any.
std::optional<team> take_own_devices(const communicator& ranks, std::optional<std::string_view> selector);

} // namespace yoke::detail
