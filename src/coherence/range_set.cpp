#include "coherence/range_set.hpp"

#include "base/sizes.hpp"

#include <cassert>
#include <cstdint>
#include <memory_resource>
#include <numeric>
#include <utility>

namespace yoke::detail {
namespace {

using run_list = std::pmr::vector<strided_run>;

strided_run plain_run(index_range range) {
    return {range.begin, range.size(), range.size(), 1};
}

std::size_t end_of_runs(std::span<const strided_run> runs) {
    std::size_t end = 0;
    for (const strided_run& run : runs) end = std::max(end, run.at(run.count - 1).end);
    return end;
}

/// From some place up to `end`, a set is the same every `period` indices.
struct repetition {
    std::size_t period = 1;
    std::size_t end = 0;
};

} // namespace

/// Walks along a set, from each place where it begins or ends to the next, or over whole periods.
class range_set_walk {
public:
    explicit range_set_walk(const range_set& set) : at_(set.begin()) { note_band(); }

    bool is_over() const { return at_.rest_.empty(); }
    bool has(std::size_t place) const { return !is_over() && (*at_).begin <= place; }

    /// Up to where it stays as it is at `place`.
    repetition steady_from(std::size_t place) const {
        if (is_over()) return {1, SIZE_MAX};
        return {1, has(place) ? (*at_).end : (*at_).begin};
    }

    repetition repeating_from(std::size_t place) const {
        if (is_over() || at_.rest_[0].count == 1 || place < at_.rest_[0].first) return steady_from(place);
        return {at_.rest_[0].period, band_end_};
    }

    /// `place` is at most the end of `steady_from`.
    void reach(std::size_t place) {
        if (is_over() || (*at_).end != place) return;
        ++at_;
        if (at_.row_ == 0 && at_.column_ == 0) note_band();
    }

    /// `distance` ends short of `steady_from`, or is whole periods that end short of `repeating_from`.
    void leap(std::size_t place, std::size_t distance) {
        if (place + distance >= steady_from(place).end) at_.row_ += distance / at_.rest_[0].period;
    }

private:
    void note_band() { band_end_ = end_of_runs(at_.rest_.first(at_.width_)); }

    range_set::iterator at_;
    std::size_t band_end_ = 0;
};

namespace {

/// Walks along two sets at once.
struct paired_walk {
    range_set_walk a;
    range_set_walk b;
    std::size_t place = 0;

    /// Goes to where either set changes, but no further than `limit`. Gives what `keeps` keeps of the way.
    template <class Keeps>
    index_range step(const Keeps& keeps, std::size_t limit) {
        const bool is_kept = keeps(a.has(place), b.has(place));
        const std::size_t from =
            std::exchange(place, std::min({a.steady_from(place).end, b.steady_from(place).end, limit}));
        a.reach(place);
        b.reach(place);
        return {is_kept ? from : place, place};
    }

    void leap(std::size_t distance) {
        a.leap(place, distance);
        b.leap(place, distance);
        place += distance;
    }

    /// How both repeat from here. Of two periods with a long common multiple, the longer is taken range by
    /// range.
    repetition common_repetition() const {
        const repetition in_a = a.repeating_from(place);
        const repetition in_b = b.repeating_from(place);
        const std::size_t end = std::min(in_a.end, in_b.end);
        const auto [fine, coarse] = std::minmax(in_a.period, in_b.period);
        if (fine == 1 || fine == coarse) return {coarse, end};
        const std::size_t fine_rows = coarse / std::gcd(fine, coarse);
        if (fine_rows <= (end - place) / coarse) return {fine_rows * fine, end};
        return {fine, std::min(end, (in_a.period == coarse ? a : b).steady_from(place).end)};
    }
};

/// Makes few runs of ranges that come in rising order.
class run_builder {
public:
    explicit run_builder(std::pmr::memory_resource* memory) : runs_(memory) { runs_.reserve(8); }

    bool reaches(std::size_t place) const { return !open_.empty() && open_.end == place; }

    void add(index_range range) {
        if (range.empty()) return;
        if (!reaches(range.begin)) {
            close();
            open_.begin = range.begin;
        }
        open_.end = range.end;
    }

    /// Adds the plain ranges of `row`, `rows` times. They touch nothing before or after them.
    void add_rows(std::span<const strided_run> row, std::size_t period, std::size_t rows) {
        close();
        const std::size_t width = shortest_repeat(row, period);
        period /= row.size() / width;
        rows *= row.size() / width;
        row = row.first(width);
        if (continues_band(row, period)) {
            for (strided_run& run : band()) run.count += rows;
            return;
        }
        band_ = runs_.size();
        for (const strided_run& run : row) runs_.push_back({run.first, run.length, period, rows});
        extend_band_backwards();
    }

    std::span<const strided_run> finish() {
        close();
        return runs_;
    }

private:
    std::span<strided_run> band() { return std::span(runs_).subspan(band_); }

    /// The fewest of the row's ranges that give the others by repeating.
    static std::size_t shortest_repeat(std::span<const strided_run> row, std::size_t period) {
        for (std::size_t width = 1; width < row.size(); ++width) {
            const std::size_t repeats = row.size() / width;
            const auto is_shifted = [&](const strided_run& later, const strided_run& earlier) {
                return later.length == earlier.length && later.first - earlier.first == period / repeats;
            };
            if (row.size() % width == 0 && period % repeats == 0 &&
                std::ranges::equal(row.subspan(width), row.first(row.size() - width), is_shifted))
                return width;
        }
        return row.size();
    }

    /// The run of the last band that would have its next range.
    std::size_t next_column() {
        const std::span<const strided_run> runs = band();
        return first_that_fails({0, runs.size()},
                                [&](std::size_t column) { return runs[column].count > runs.back().count; });
    }

    /// Whether the last band would have `range` in that column next.
    bool comes_next(index_range range, std::size_t column) {
        if (band().empty()) return false;
        const strided_run& run = band()[column % band().size()];
        return run.count > 1 && run.at(run.count) == range;
    }

    bool continues_band(std::span<const strided_run> row, std::size_t period) {
        if (band().size() != row.size() || band()[0].period != period) return false;
        std::size_t column = next_column();
        return std::ranges::all_of(row,
                                   [&](const strided_run& run) { return comes_next(run.at(0), column++); });
    }

    void extend_band_backwards() {
        for (; band_ > 0; --band_) {
            strided_run& before = runs_[band_ - 1];
            const strided_run& last = runs_.back();
            if (before.count > 1 || before.length != last.length || last.first - before.first != last.period)
                return;
            before = {before.first, last.length, last.period, last.count + 1};
            runs_.pop_back();
        }
    }

    /// Whether the last two runs are plain ranges like `range`, at even steps from it.
    bool is_third_alike(index_range range) const {
        if (runs_.size() < 2) return false;
        const strided_run& first = runs_[runs_.size() - 2];
        const strided_run& second = runs_.back();
        return first.count == 1 && second.count == 1 && first.length == range.size() &&
               second.length == range.size() && second.first - first.first == range.begin - second.first;
    }

    void close() {
        if (open_.empty()) return;
        const index_range range = std::exchange(open_, {});
        if (const std::size_t column = next_column(); comes_next(range, column)) {
            ++band()[column].count;
            return;
        }
        if (is_third_alike(range)) {
            runs_.pop_back();
            runs_.back().period = (range.begin - runs_.back().first) / 2;
            runs_.back().count = 3;
        } else {
            runs_.push_back(plain_run(range));
        }
        band_ = runs_.size() - 1;
    }

    run_list runs_;
    std::size_t band_ = 0; ///< where the last band, or the last plain range, begins in `runs_`
    index_range open_;     ///< the last range, which may still grow
};

/// Fills `row` with the ranges that `keeps` keeps of the next `period` indices.
template <class Keeps>
void find_row(paired_walk walk, const Keeps& keeps, std::size_t period, run_list& row) {
    row.clear();
    for (const std::size_t end = walk.place + period; walk.place < end;) {
        const index_range kept = walk.step(keeps, end);
        if (kept.empty()) continue;
        if (!row.empty() && row.back().at(0).end == kept.begin)
            row.back().length += kept.size();
        else
            row.push_back(plain_run(kept));
    }
}

/// Goes over `rows` periods, all with the ranges of `row`. If the first of these is only the end of a longer
/// range, it goes over just that one.
template <class Keeps>
void pass_rows(paired_walk& walk, const Keeps& keeps, const run_list& row, std::size_t period,
               std::size_t rows, run_builder& result) {
    const std::size_t place = walk.place;
    if (row.empty() || row[0].length == period) {
        if (!row.empty()) result.add({place, place + rows * period});
    } else if (row[0].first == place && (result.reaches(place) || row.back().at(0).end == place + period)) {
        while (walk.place < row[0].at(0).end) result.add(walk.step(keeps, SIZE_MAX));
        return;
    } else {
        result.add_rows(row, period, rows);
    }
    walk.leap(rows * period);
}

} // namespace

range_set::iterator::iterator(std::span<const strided_run> runs) : rest_(runs) {
    while (width_ < runs.size() && runs[width_].first - runs[0].first < runs[0].period) ++width_;
}

range_set::iterator& range_set::iterator::operator++() {
    if (++column_ == width_) {
        column_ = 0;
        ++row_;
    }
    if (row_ == rest_[column_].count) *this = iterator(rest_.subspan(width_));
    return *this;
}

range_set::range_set(const strided_run& run) {
    if (run.count == 0 || run.length == 0) return;
    assert(saturated_product(run.count - 1, run.period) <= SIZE_MAX - run.first - run.length);
    const bool has_gaps = run.count > 1 && run.period > run.length;
    few_[0] = has_gaps ? run : plain_run({run.first, run.at(run.count - 1).end});
    few_count_ = 1;
}

std::size_t range_set::count() const {
    std::size_t indices = 0;
    for (const strided_run& run : runs()) indices += run.length * run.count;
    return indices;
}

index_range range_set::hull() const {
    return empty() ? index_range{} : index_range{runs()[0].first, end_of_runs(runs())};
}

range_set range_set::of_two(index_range low, index_range high) {
    range_set set(low);
    if (!high.empty()) set.few_[set.few_count_++] = plain_run(high);
    return set;
}

template <class Keeps>
range_set range_set::combined(const range_set& a, const range_set& b, const Keeps& keeps) {
    std::array<std::byte, 1024> stack_room;
    std::pmr::monotonic_buffer_resource memory(stack_room.data(), stack_room.size());
    run_builder result(&memory);
    run_list row(&memory);
    for (paired_walk walk{range_set_walk(a), range_set_walk(b)}; !walk.a.is_over() || !walk.b.is_over();) {
        const auto [period, end] = walk.common_repetition();
        // The rows end short of `end`, so that what follows cannot touch their last range.
        const std::size_t rows = period == 1 ? 0 : (end - walk.place - 1) / period;
        if (rows < 2) {
            result.add(walk.step(keeps, SIZE_MAX));
        } else {
            find_row(walk, keeps, period, row);
            pass_rows(walk, keeps, row, period, rows, result);
        }
    }
    const std::span<const strided_run> runs = result.finish();
    range_set set;
    if (runs.size() > set.few_.size()) {
        set.many_.assign(runs.begin(), runs.end());
    } else {
        std::ranges::copy(runs, set.few_.begin());
        set.few_count_ = runs.size();
    }
    return set;
}

range_set operator|(const range_set& a, const range_set& b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    if (!a.is_one_range() || !b.is_one_range())
        return range_set::combined(a, b, [](bool in_a, bool in_b) { return in_a || in_b; });
    index_range low = a.first_range();
    index_range high = b.first_range();
    if (high.begin < low.begin) std::swap(low, high);
    if (low.end < high.begin) return range_set::of_two(low, high);
    return index_range{low.begin, std::max(low.end, high.end)};
}

range_set operator&(const range_set& a, const range_set& b) {
    if (a.empty() || b.empty()) return {};
    if (a.is_one_range() && b.is_one_range()) return intersection(a.first_range(), b.first_range());
    return range_set::combined(a, b, [](bool in_a, bool in_b) { return in_a && in_b; });
}

range_set operator-(const range_set& a, const range_set& b) {
    if (a.empty() || b.empty()) return a;
    if (!a.is_one_range() || !b.is_one_range())
        return range_set::combined(a, b, [](bool in_a, bool in_b) { return in_a && !in_b; });
    const index_range whole = a.first_range();
    const index_range taken = intersection(whole, b.first_range());
    return taken.empty() ? a : range_set::of_two({whole.begin, taken.begin}, {taken.end, whole.end});
}

bool operator==(const range_set& a, const range_set& b) {
    return std::ranges::equal(a.runs(), b.runs()) || (a.count() == b.count() && a.includes(b));
}

} // namespace yoke::detail
