#pragma once

#include "algorithm/move/binned_move.hpp"

namespace yoke::detail {

/// Scatters numbers on one GPU, where the writing kernel reads the verdict of the checking one, so that the
/// host waits only once. `roots` are the positions and the values, and `binned` may be null.
///
/// Returns whether it has written them. If not, no element has changed: a position is out of range, `binned`
/// is to group them, or the scatter is not of this kind.
bool scatter_if_in_range(std::vector<graph> roots, const expression_extent& extent, storage_ptr& target,
                         binned_move* binned);

} // namespace yoke::detail
