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

inline bool covers(index_range outer, index_range inner) {
    return outer.begin <= inner.begin && inner.end <= outer.end;
}

/// The first number of `range` for which `holds` is false, or its end. It is true for all before that one.
template <class Holds>
std::size_t first_that_fails(index_range range, const Holds& holds) {
    while (!range.empty()) {
        const std::size_t middle = range.begin + range.size() / 2;
        range = holds(middle) ? index_range{middle + 1, range.end} : index_range{range.begin, middle};
    }
    return range.begin;
}

} // namespace yoke::detail
