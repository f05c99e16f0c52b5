#include "algorithm/select/joining.hpp"
#include <cassert>

#include "array/assignment.hpp"
#include "base/sizes.hpp"
#include "data/storage_copies.hpp"

namespace yoke::detail {

void part_joiner::add_start_of(array_part part, std::size_t count) {
    if (count == 0) return;
    assert(count <= part.range.size() && part.padding == 0);
    const std::size_t bytes = size_of(type_);
    const index_range range{size(), size() + count};
    if (part.block.size() > 64 * kib && count * bytes < part.block.size() / 4) {
        array_part& fitted = parts_.emplace_back(part_place{part.worker, range}, bytes);
        fitted.written = copy_bytes(bytes_at(part, part.range.begin, bytes),
                                    bytes_at(fitted, range.begin, bytes), count * bytes);
        return;
    }
    part.range = range;
    parts_.push_back(std::move(part));
}

void part_joiner::add(part_joiner other) {
    for (array_part& part : other.parts_) {
        const std::size_t count = part.range.size();
        add_start_of(std::move(part), count);
    }
}

storage_ptr part_joiner::finish(const team& home) && {
    return std::make_shared<storage>(home, type_, std::move(parts_));
}

std::vector<std::uint64_t> elements_before(const graph& keys, const fused_expression& fused,
                                           const std::vector<expression_piece>& pieces) {
    std::vector<std::uint64_t> before(pieces.size());
    for (std::size_t i = 1; keys && i < pieces.size(); ++i) {
        const std::size_t index = pieces[i].range.begin - 1;
        download_elements(*evaluate(sliced(keys, index, index + 1), {1, fused.home()}), {0, 1}, &before[i]);
    }
    return before;
}

} // namespace yoke::detail
