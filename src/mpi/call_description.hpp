#pragma once

#include "yoke/array/graph.hpp"
#include "yoke/mpi/run.hpp"

#include <string>

namespace yoke::detail {

enum class call_kind { run, enqueue };

/// The `mpi::array` behind an argument; null if there is none.
inline graph* spread_array_of(const argument_request& use) {
    return static_cast<graph*>(use.data.over_ranks.get());
}

struct call_description {
    std::string text;      ///< all that must be the same on every rank, for an `agreement`
    std::uint64_t key = 0; ///< of all but the numbers that are passed by value
};

/// Throws `argument_error` for an argument that cannot be where it is said to be, on this rank.
call_description describe_call(const mpi::cluster& ranks, call_kind kind, const kernel& code,
                               const grid_request& items, std::span<const mpi::argument> arguments);

} // namespace yoke::detail
