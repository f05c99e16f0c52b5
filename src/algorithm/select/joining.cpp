#include "algorithm/select/joining.hpp"
#include <cassert>

#include "array/assignment.hpp"
#include "base/sizes.hpp"
#include "data/storage_copies.hpp"

namespace yoke::detail {

void part_joiner::add_start_of(array_part part, std::size_t count) {
    const std::size_t bytes = size_of(type_);
    if (count == 0 || part.block.size() <= most_loose_block || count * bytes >= part.block.size() / 4)
        return add_loosely(std::move(part), count);
    array_part fitted({part.worker, {0, count}}, bytes);
    fitted.written =
        copy_bytes(bytes_at(part, part.range.begin, bytes), bytes_at(fitted, 0, bytes), count * bytes);
    add_loosely(std::move(fitted), count);
}

void part_joiner::add_loosely(array_part part, std::size_t count) {
    if (count == 0) return;
    assert(count <= part.range.size() && part.padding == 0);
    part.range = {size(), size() + count};
    parts_.push_back(std::move(part));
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
