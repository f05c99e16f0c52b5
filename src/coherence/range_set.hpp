#pragma once

#include "base/index_range.hpp"

#include <vector>

namespace yoke::detail {

/// Any set of indices, as ranges in rising order that are not empty and do not touch.
class range_set {
public:
    range_set() = default;
    range_set(index_range only) {
        if (!only.empty()) ranges_.push_back(only);
    }

    auto begin() const { return ranges_.begin(); }
    auto end() const { return ranges_.end(); }
    bool empty() const { return ranges_.empty(); }

    /// How many indices it has.
    std::size_t count() const;

    /// The smallest range that includes it.
    index_range hull() const {
        return empty() ? index_range{} : index_range{begin()->begin, ranges_.back().end};
    }

    friend range_set operator|(const range_set& a, const range_set& b);
    friend range_set operator&(const range_set& a, const range_set& b);
    friend range_set operator-(const range_set& a, const range_set& b);
    friend bool operator==(const range_set&, const range_set&) = default;

private:
    template <class Keeps>
    static range_set combined(const range_set& a, const range_set& b, const Keeps& keeps);

    std::vector<index_range> ranges_;
};

} // namespace yoke::detail
