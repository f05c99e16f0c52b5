/// What the flags of `yoke run` say of the launch.
#pragma once

#include "cli/commands.hpp"
#include "yoke/launch/grid.hpp"
#include "yoke/team/team.hpp"

#include <string>
#include <vector>

namespace yoke::cli {

/// The numbers of --global; nothing if it is absent, or names an array.
std::optional<std::vector<std::size_t>> stated_extents(const run_call& run);

/// A grid of one to three extents, with the options that the flags give it.
grid grid_of(const run_call& run, const std::vector<std::size_t>& global);

/// Its extents, the last dimension first.
std::vector<std::size_t> shape_of(const grid& items);

/// That of --kernel, or else of the only kernel in `text`.
std::string kernel_name_for(const run_call& run, const source& text, const team& workers);

} // namespace yoke::cli
