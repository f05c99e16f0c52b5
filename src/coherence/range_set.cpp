#include "coherence/range_set.hpp"

#include <cstdint>

namespace yoke::detail {
namespace {

/// Walks along a set, from each place where it begins or ends to the next.
class boundary_walk {
public:
    explicit boundary_walk(const range_set& set) : at_(set.begin()), end_(set.end()) {}

    bool is_over() const { return at_ == end_; }
    bool is_inside() const { return is_inside_; }

    std::size_t next() const {
        if (is_over()) return SIZE_MAX;
        return is_inside_ ? at_->end : at_->begin;
    }

    void reach(std::size_t place) {
        if (is_over() || next() != place) return;
        if (is_inside_) ++at_;
        is_inside_ = !is_inside_;
    }

private:
    std::vector<index_range>::const_iterator at_;
    std::vector<index_range>::const_iterator end_;
    bool is_inside_ = false;
};

} // namespace

std::size_t range_set::count() const {
    std::size_t indices = 0;
    for (const index_range range : ranges_) indices += range.size();
    return indices;
}

template <class Keeps>
range_set range_set::combined(const range_set& a, const range_set& b, const Keeps& keeps) {
    range_set result;
    bool is_kept = false;
    for (boundary_walk in_a(a), in_b(b); !in_a.is_over() || !in_b.is_over();) {
        const std::size_t place = std::min(in_a.next(), in_b.next());
        in_a.reach(place);
        in_b.reach(place);
        if (keeps(in_a.is_inside(), in_b.is_inside()) == is_kept) continue;
        is_kept = !is_kept;
        if (is_kept) result.ranges_.push_back({place, place});
        result.ranges_.back().end = place;
    }
    return result;
}

range_set operator|(const range_set& a, const range_set& b) {
    return range_set::combined(a, b, [](bool in_a, bool in_b) { return in_a || in_b; });
}

range_set operator&(const range_set& a, const range_set& b) {
    return range_set::combined(a, b, [](bool in_a, bool in_b) { return in_a && in_b; });
}

range_set operator-(const range_set& a, const range_set& b) {
    return range_set::combined(a, b, [](bool in_a, bool in_b) { return in_a && !in_b; });
}

} // namespace yoke::detail
