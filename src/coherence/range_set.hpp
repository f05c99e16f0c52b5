#pragma once

#include "base/index_range.hpp"

#include <array>
#include <span>
#include <vector>

namespace yoke::detail {

/// `count` ranges of `length` indices each. One begins at `first`, and each other `period` after the one
/// before it, like some columns of a matrix.
struct strided_run {
    std::size_t first = 0;
    std::size_t length = 0;
    std::size_t period = 0;
    std::size_t count = 0;

    index_range at(std::size_t row) const { return {first + row * period, first + row * period + length}; }

    friend bool operator==(const strided_run&, const strided_run&) = default;
};

/// Any set of indices, as strided runs. A set of one or two runs uses no heap.
///
/// The operators take time by the runs where the operands are plain ranges or have like periods, and at
/// worst by the ranges.
class range_set {
public:
    /// Visits the set's ranges in rising order. They are not empty and do not touch.
    class iterator {
    public:
        using value_type = index_range;
        using difference_type = std::ptrdiff_t;

        iterator() = default;
        explicit iterator(std::span<const strided_run> runs);

        index_range operator*() const { return rest_[column_].at(row_); }
        iterator& operator++();
        iterator operator++(int) {
            const iterator before = *this;
            ++*this;
            return before;
        }

        friend bool operator==(const iterator& a, const iterator& b) {
            return a.rest_.size() == b.rest_.size() && a.column_ == b.column_ && a.row_ == b.row_;
        }

    private:
        friend class range_set_walk;

        std::span<const strided_run> rest_; ///< from the present band on
        std::size_t width_ = 0;             ///< the runs in that band
        std::size_t column_ = 0;
        std::size_t row_ = 0;
    };

    range_set() = default;
    range_set(index_range only)
        : few_{{{only.begin, only.size(), only.size(), 1}}}, few_count_(only.empty() ? 0 : 1) {}

    /// The run's ranges may touch or overlap.
    explicit range_set(const strided_run& run);

    iterator begin() const { return iterator(runs()); }
    iterator end() const { return {}; }
    bool empty() const { return few_count_ == 0 && many_.empty(); }

    /// The set's ranges, each in exactly one run. The runs are in the order of their first indices, and a
    /// plain range has a count of 1 and its length as its period. Equal sets may have different runs.
    ///
    /// Runs interleave only within a *band*: neighbours with one period that begin less than a period apart.
    /// Their counts are at least 2, and only the band's last row may lack its last ranges.
    std::span<const strided_run> runs() const {
        return many_.empty() ? std::span(few_.data(), few_count_) : std::span(many_);
    }

    /// How many indices it has.
    std::size_t count() const;

    /// The smallest range that includes it.
    index_range hull() const;

    /// Whether it has every index of `other`.
    bool includes(const range_set& other) const { return (other - *this).empty(); }

    friend range_set operator|(const range_set& a, const range_set& b);
    friend range_set operator&(const range_set& a, const range_set& b);
    friend range_set operator-(const range_set& a, const range_set& b);
    friend bool operator==(const range_set& a, const range_set& b);

private:
    /// Two ranges in rising order that do not touch, unless one is empty.
    static range_set of_two(index_range low, index_range high);

    template <class Keeps>
    static range_set combined(const range_set& a, const range_set& b, const Keeps& keeps);

    bool is_one_range() const { return few_count_ == 1 && few_[0].count == 1; }
    index_range first_range() const { return few_[0].at(0); }

    std::array<strided_run, 2> few_{};
    std::size_t few_count_ = 0;
    std::vector<strided_run> many_; ///< all the runs, if `few_` has no room for them
};

} // namespace yoke::detail
