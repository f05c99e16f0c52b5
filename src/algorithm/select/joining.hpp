#pragma once

#include "array/fused_expression.hpp"
#include "base/sizes.hpp"
#include "yoke/array/untyped_array.hpp"

namespace yoke::detail {

/// Makes an array of parts that stay where they were computed, one after another.
class part_joiner {
public:
    static constexpr std::size_t most_loose_block = 64 * kib; ///< So small a one may be all but empty.

    explicit part_joiner(data_type type) : type_(type) {}

    std::size_t size() const { return parts_.empty() ? 0 : parts_.back().range.end; }

    /// Appends the first `count` elements of `part`, which has no padding. If they fill little of
    /// it, they move to a smaller block.
    void add_start_of(array_part part, std::size_t count);

    /// The same, but they stay where they are.
    void add_loosely(array_part part, std::size_t count);

    storage_ptr finish(const team& home) &&;

private:
    data_type type_;
    std::vector<array_part> parts_;
};

/// For each piece of `fused`, the bytes of the number in `keys` just before it: 0 for the first, or if `keys`
/// is null. It waits for them.
std::vector<std::uint64_t> elements_before(const graph& keys, const fused_expression& fused,
                                           const std::vector<expression_piece>& pieces);

} // namespace yoke::detail
