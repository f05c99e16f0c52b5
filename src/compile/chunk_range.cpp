#include "compile/chunk_range.hpp"

#include "base/fail.hpp"

namespace yoke::detail {

chunk_range range_of_chunk(kernel_form form, unsigned rank, const std::array<std::size_t, 3>& global,
                           const std::array<std::size_t, 3>& local, index_range groups) {
    chunk_range range{.dimensions = rank};
    std::copy_n(global.begin(), rank, range.global.begin());
    std::copy_n(local.begin(), rank, range.local.begin());
    if (form == kernel_form::unsplittable) return range;

    const unsigned last = rank - 1;
    const std::size_t all_groups = global[last] / local[last];
    if (all_groups > max_chunked_groups)
        fail<argument_error>(
            "the grid's last dimension has {} work-groups, but the limit is {}; use larger groups",
            all_groups, max_chunked_groups);
    // The message that prelude.cl reads. Some drivers keep only 31 bits of an offset, so each carries 30.
    constexpr unsigned low_bits = 30;
    constexpr unsigned high_bits = 15;
    constexpr std::size_t low_mask = (std::size_t{1} << low_bits) - 1;
    range.dimensions = 3;
    range.offset = {groups.begin & low_mask, all_groups & low_mask,
                    (groups.begin >> low_bits) | (all_groups >> low_bits << high_bits)};
    range.global[last] = groups.size() * local[last];
    return range;
}

chunk_range range_of_padded_chunk(unsigned rank, const std::array<std::size_t, 3>& extents,
                                  const std::array<std::size_t, 3>& global,
                                  const std::array<std::size_t, 3>& local, index_range groups) {
    chunk_range range = range_of_chunk(kernel_form::sliced, rank, global, local, groups);
    const unsigned last = rank - 1;
    range.offset = {groups.begin * local[last], extents[last], 0};
    for (unsigned d = 0; d < last; ++d)
        range.offset[2] |= rank == 2 ? extents[d] : (global[d] - extents[d]) << (8 * d);
    return range;
}

} // namespace yoke::detail
