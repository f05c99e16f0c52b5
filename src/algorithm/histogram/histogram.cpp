#include "yoke/algorithm/histogram.hpp"

#include "algorithm/histogram/bin_counts.hpp"
#include "base/fail.hpp"

#include <cmath>

namespace yoke::detail {
namespace {

void require_bin_count(std::size_t bins) {
    constexpr std::size_t most = std::size_t{1} << 30;
    if (bins == 0 || bins > most)
        fail<argument_error>("a histogram has from 1 to {} bins, not {}", most, bins);
}

/// The position in the range, scaled to the bins. Rounding cannot push an element out of the last.
template <class T>
graph floating_bins(const graph& values, std::size_t bins, T low, T high) {
    const auto scale = static_cast<T>(static_cast<double>(bins) / (static_cast<double>(high) - low));
    if (!(low < high) || !std::isfinite(high - low) || !std::isfinite(scale))
        fail<argument_error>(
            "cannot make {} bins from {} to {}: the range must rise, and its width and that of a "
            "bin must fit the element type",
            bins, low, high);
    const expr<T> x = expr_of<T>(values);
    const expr<std::uint32_t> bin = (x - low) * scale;
    const auto last = static_cast<std::uint32_t>(bins - 1);
    return graph_of(where(x >= low && x < high, where(bin < last, bin, last), last + 1));
}

} // namespace

graph even_bins(const graph& values, std::size_t bins, double low, double high) {
    require_bin_count(bins);
    return values->type == scalar_type::f32
               ? floating_bins(values, bins, static_cast<float>(low), static_cast<float>(high))
               : floating_bins(values, bins, low, high);
}

graph even_bins(const graph& values, std::size_t bins, std::int64_t low, std::int64_t high) {
    require_bin_count(bins);
    const std::uint64_t width = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
    if (low >= high || width > UINT64_MAX / bins)
        fail<argument_error>(
            "cannot make {} bins from {} to {}: the range must rise, and its width times the bins "
            "must fit 64 bits",
            bins, low, high);
    const auto x = expr_of<std::uint64_t>(values->type == scalar_type::u64
                                              ? values
                                              : operation_node(operation::convert, scalar_type::u64, values));
    const expr<std::uint64_t> offset = x - static_cast<std::uint64_t>(low);
    expr<bool> is_inside = offset < width;
    if (values->type == scalar_type::u64)
        is_inside = is_inside && x >> 63 == 0U; // It must not wrap into range.
    return graph_of(where(is_inside, offset * bins / width, bins));
}

array<std::uint64_t> count_in_bins(graph bin_of_each, std::size_t bins) {
    require_bin_count(bins);
    const fused_expression fused({std::move(bin_of_each)});
    if (fused.size() == 0) return array<std::uint64_t>(fused.home(), bins);
    std::vector<array<std::uint64_t>> of_pieces;
    for (const expression_piece& piece : fused.pieces()) {
        std::vector<array_part> parts;
        parts.push_back(queue_bin_counts(fused, piece, {bins}));
        of_pieces.push_back(
            wrap<std::uint64_t>(std::make_shared<storage>(fused.home(), scalar_type::u64, std::move(parts))));
    }
    for (std::size_t i = 1; i < of_pieces.size(); ++i) of_pieces.front() += of_pieces[i];
    return of_pieces.front();
}

} // namespace yoke::detail
