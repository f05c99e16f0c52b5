#pragma once

#include <algorithm>
#include <cstddef>

namespace yoke::detail {

/// The indices [begin, end), of elements, bytes or work-groups.
struct index_range {
    std::size_t begin = 0;
    std::size_t end = 0;

    std::size_t size() const { return end - begin; }
    bool empty() const { return begin == end; }

    friend bool operator==(const index_range&, const index_range&) = default;
};

/// The indices that are in both ranges; an empty range if there are none.
inline index_range intersection(index_range a, index_range b) {
    const std::size_t begin = std::max(a.begin, b.begin);
    return {begin, std::max(begin, std::min(a.end, b.end))};
}

} // namespace yoke::detail
