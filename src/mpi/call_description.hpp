#pragma once

#include "yoke/mpi/run.hpp"

#include <string>

namespace yoke::detail {

/// All of a call of `mpi::run` that must be the same on every rank, for `agree`.
std::string describe_call(const mpi::cluster& ranks, const kernel& code, const grid_request& items,
                          std::span<const mpi::argument> arguments);

/// Throws `argument_error` for an argument that cannot be where it is said to be, on this `rank`.
void check_homes(int rank, const kernel& code, std::span<const mpi::argument> arguments);

} // namespace yoke::detail
