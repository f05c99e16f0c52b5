#include "yoke/algorithm/histogram.hpp"

#include "algorithm/histogram/bin_counts.hpp"
#include "array/scalar.hpp"
#include "base/fail.hpp"
#include "yoke/algorithm/search.hpp"

#include <cmath>

namespace yoke::detail {
namespace {

void require_bin_count(std::size_t bins) {
    constexpr std::size_t most = std::size_t{1} << 30;
    if (bins == 0 || bins > most)
        fail<argument_error>("a histogram has from 1 to {} bins, not {}", most,
                             static_cast<std::ptrdiff_t>(bins));
}

array<std::uint64_t> count_by_rule(graph values, const binning& rule) {
    const fused_expression fused({std::move(values)});
    if (fused.size() == 0) return array<std::uint64_t>(fused.home(), rule.bins);
    std::vector<array<std::uint64_t>> of_pieces;
    for (const expression_piece& piece : fused.pieces()) {
        std::vector<array_part> parts;
        parts.push_back(queue_bin_counts(fused, piece, rule));
        of_pieces.push_back(
            wrap<std::uint64_t>(std::make_shared<storage>(fused.home(), scalar_type::u64, std::move(parts))));
    }
    for (std::size_t i = 1; i < of_pieces.size(); ++i) of_pieces.front() += of_pieces[i];
    return of_pieces.front();
}

/// By a formula where one is exact, and else by a search among the edges.
template <class T>
array<std::uint64_t> count_between(const graph& values, const even_bins& edges) {
    const auto as_wide = [&] { return expr_of<T>(converted_node(values, scalar_of<T>)); };
    if constexpr (std::is_floating_point_v<T>) {
        if (auto formula = floating_formula<T>(edges))
            return count_by_rule(values, {.bins = edges.bins, .edges = std::move(formula)});
    } else if (const auto formula = integer_formula(edges, values->type)) {
        if (const auto scaled = without_division(*formula, edges.bins))
            return count_by_rule(values, {.bins = edges.bins, .scaled = scaled});
        const expr<std::uint64_t> beyond_first = as_wide() - formula->first;
        const expr<std::uint64_t> bin = (beyond_first * formula->factor + formula->offset) / formula->divisor;
        return count_by_rule(graph_of(where(beyond_first <= formula->span, bin, edges.bins)), {edges.bins});
    }
    const array<T> table(values->extent.home ? *values->extent.home : team::current(), edge_table<T>(edges));
    return count_by_rule(graph_of(yoke::upper_bound(table, as_wide()) - 1), {edges.bins});
}

} // namespace

array<std::uint64_t> count_in_bins(graph bin_of_each, std::size_t bins) {
    require_bin_count(bins);
    return count_by_rule(std::move(bin_of_each), {bins});
}

array<std::uint64_t> count_in_even_bins(const graph& values, std::size_t bins, long double low,
                                        long double high) {
    require_bin_count(bins);
    if (!(low < high) || std::max(-low, high) > std::numeric_limits<double>::max())
        fail<argument_error>("cannot make {} bins from {} to {}: the range must rise, and be finite", bins,
                             value_text(low), value_text(high));
    const even_bins edges{bins, low, high};
    if (values->type == scalar_type::f32) return count_between<float>(values, edges);
    if (values->type == scalar_type::f64) return count_between<double>(values, edges);
    if (values->type == scalar_type::u64) return count_between<std::uint64_t>(values, edges);
    return count_between<std::int64_t>(values, edges);
}

} // namespace yoke::detail
