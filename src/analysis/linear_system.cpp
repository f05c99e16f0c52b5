#include "analysis/linear_system.hpp"

namespace yoke::detail::analysis {
namespace {

/// Two rows can take turns to move a bound by one, so tightening need not go on until nothing changes.
constexpr int most_rounds = 8;

/// Takes out fixed variables and common divisors, and makes the first factor positive.
void normalise(linear_system::row& row, const linear_system& system) {
    wide divisor = 0;
    wide first = 0;
    for (std::size_t i = 0; i < system.variables.size(); ++i) {
        wide& factor = row.factors[i];
        if (factor == 0) continue;
        if (system.variables[i].range.is_point()) {
            row.range = row.range + -times(std::exchange(factor, 0), system.variables[i].range.low);
        } else {
            divisor = common_divisor(divisor, factor);
            if (first == 0) first = factor;
        }
    }
    if (first < 0) divisor = -divisor;
    if (divisor == 0 || divisor == 1) return;
    for (std::size_t i = 0; i < system.variables.size(); ++i)
        if (row.factors[i] != 0) row.factors[i] = floor_of(row.factors[i], divisor);
    row.range = row.range / divisor;
}

/// `all` is the range of the row's sum in the box. Whether a variable lost a value.
bool narrow_by(const linear_system::row& row, interval all, linear_system& system) {
    bool has_changed = false;
    for (std::size_t i = 0; i < system.variables.size(); ++i) {
        if (row.factors[i] == 0) continue;
        interval& range = system.variables[i].range;
        const interval own = range * row.factors[i];
        const interval allowed{row.range.low - (all.high - own.high), row.range.high - (all.low - own.low)};
        if (allowed.includes(own)) continue;
        range = range & allowed / row.factors[i];
        has_changed = true;
    }
    return has_changed;
}

/// Whether an earlier row has the same sum, and has taken this one's range.
bool joins_earlier(linear_system& system, std::size_t index) {
    const linear_system::row& row = system.rows[index];
    const auto width = static_cast<std::ptrdiff_t>(system.variables.size());
    for (std::size_t i = 0; i < index; ++i) {
        linear_system::row& earlier = system.rows[i];
        if (!std::equal(row.factors.begin(), row.factors.begin() + width, earlier.factors.begin())) continue;
        earlier.range = earlier.range & row.range;
        return true;
    }
    return false;
}

/// A sum is a multiple of a row's sum, whose range is known, plus a rest that has fewer variables.
interval range_through_rows(const linear_system& system, const factor_list& sum, int depth,
                            step_budget& budget) {
    budget.spend(1);
    interval best = system.box_range(sum);
    if (depth == 0) return best;
    for (const linear_system::row& row : system.rows) {
        wide tried = 0;
        for (std::size_t i = 0; i < system.variables.size(); ++i) {
            if (sum[i] == 0 || row.factors[i] == 0) continue;
            const wide multiple = floor_of(sum[i], row.factors[i]);
            if (multiple * row.factors[i] != sum[i] || multiple == std::exchange(tried, multiple)) continue;
            factor_list rest = sum;
            for (std::size_t j = 0; j < system.variables.size(); ++j)
                rest[j] -= times(multiple, row.factors[j]);
            best = best & (row.range * multiple + range_through_rows(system, rest, depth - 1, budget));
        }
    }
    return best;
}

} // namespace

std::optional<std::size_t> linear_system::column_of(std::uint32_t atom) const {
    const auto found = std::ranges::find(variables, atom, &variable::atom);
    if (found == variables.end()) return std::nullopt;
    return found - variables.begin();
}

interval linear_system::box_range(const factor_list& sum) const {
    interval range;
    for (std::size_t i = 0; i < variables.size(); ++i)
        if (sum[i] != 0) range = range + variables[i].range * sum[i];
    return range;
}

interval linear_system::range_of(const factor_list& sum, step_budget& budget) const {
    return range_through_rows(*this, sum, 2, budget);
}

bool linear_system::tighten(step_budget& budget) {
    bool has_changed = true;
    for (int round = 0; has_changed; ++round) {
        if (std::ranges::any_of(variables, [](const variable& one) { return one.range.empty(); }))
            return false;
        budget.spend(1 + 2 * rows.size());
        has_changed = false;
        for (std::size_t i = 0; i < rows.size();) {
            row& one = rows[i];
            normalise(one, *this);
            const interval all = box_range(one.factors);
            one.range = one.range & all;
            if (one.range.empty()) return false;
            if (one.range != all && !joins_earlier(*this, i)) {
                has_changed |= round < most_rounds && narrow_by(one, all, *this);
                ++i;
                continue;
            }
            has_changed |= one.range != all;
            one = rows.back();
            rows.pop_back();
        }
    }
    return true;
}

std::optional<linear_system> linear_system::solved(step_budget& budget) const {
    std::vector<linear_system> open{*this};
    for (int tries = 0; tries < 1000 && !open.empty(); ++tries) {
        linear_system part = std::move(open.back());
        open.pop_back();
        if (!part.tighten(budget)) continue;
        if (part.rows.empty()) {
            for (variable& one : part.variables) one.range.high = one.range.low;
            return part;
        }
        const factor_list& factors = part.rows[0].factors;
        const auto column = std::ranges::max_element(factors, {}, magnitude) - factors.begin();
        const interval range = part.variables[column].range;
        const wide middle = floor_of(range.low + range.high, 2);
        for (const interval half : {interval{middle + 1, range.high}, interval{range.low, middle}})
            open.emplace_back(part).variables[column].range = half;
    }
    return std::nullopt;
}

} // namespace yoke::detail::analysis
