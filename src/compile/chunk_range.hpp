#pragma once

#include "base/index_range.hpp"

#include <array>
#include <cstddef>

namespace yoke::detail {

/// How far a kernel could be prepared for running in chunks, from best to worst.
enum class kernel_form {
    sliced,        ///< It sees the whole launch's ids, and a buffer may hold just a slice of its array.
    whole_buffers, ///< It sees the whole launch's ids, but each buffer must span its whole array.
    unsplittable   ///< It is as the user wrote it, and must run whole on one worker.
};

/// The arguments of one clEnqueueNDRangeKernel.
struct chunk_range {
    unsigned dimensions = 0;
    std::array<std::size_t, 3> offset{};
    std::array<std::size_t, 3> global{1, 1, 1};
    std::array<std::size_t, 3> local{1, 1, 1};
};

/// The most work-groups that the last dimension of a launch may have.
inline constexpr std::size_t max_chunked_groups = (std::size_t{1} << 45U) - 1;

/// How to enqueue the work-groups `groups` of the last dimension of a launch, for a kernel that was built for
/// `rank`. Each global size is a multiple of its local size; entries past `rank` are ignored. For an
/// `unsplittable` kernel, `groups` must be all of them. Throws `argument_error` past `max_chunked_groups`.
chunk_range range_of_chunk(kernel_form form, unsigned rank, const std::array<std::size_t, 3>& global,
                           const std::array<std::size_t, 3>& local, index_range groups);

/// The most work-items in a dimension for a padded form.
inline constexpr std::size_t max_padded_extent = (std::size_t{1} << 31U) - 256;

/// How to enqueue those work-groups for a padded form, if the grid's true `extents` were rounded up to
/// `global` by less than 256 each.
chunk_range range_of_padded_chunk(unsigned rank, const std::array<std::size_t, 3>& extents,
                                  const std::array<std::size_t, 3>& global,
                                  const std::array<std::size_t, 3>& local, index_range groups);

} // namespace yoke::detail
