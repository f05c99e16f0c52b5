// Radix selection: each pass counts the elements by their next bits, among those that may still be the
// one that is wanted.
#include "yoke/algorithm/order_statistics.hpp"
#include "algorithm/device/tuning.hpp"
#include "algorithm/histogram/bin_counts.hpp"
#include "array/operation_text.hpp"
#include "base/fail.hpp"
#include "base/numbers.hpp"
#include "data/storage_copies.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

namespace yoke::detail {
namespace {

class nth_finder {
public:
    nth_finder(graph values, sort_order direction)
        : order_{values->type, direction}, fused_({std::move(values)}), pieces_(fused_.pieces()) {}

    /// The bits of the element that a sort would put at `nth`. Passes that an earlier call made are reused.
    std::uint64_t bits_at(std::size_t nth) {
        std::uint64_t lowest = 0;
        for (std::size_t shift = order_.bits(); shift != 0;) {
            const std::size_t width = std::min(shift, fixed_tuning::bits_per_selection_pass);
            shift -= width;
            std::vector<std::uint64_t>& counts = passes_[{shift, lowest}];
            if (counts.empty()) counts = count({std::size_t{1} << width, order_, lowest, shift});
            std::size_t bin = 0;
            for (; bin + 1 < counts.size() && nth >= counts[bin]; ++bin) nth -= counts[bin];
            lowest |= std::uint64_t{bin} << shift;
        }
        return key_with_order(lowest);
    }

private:
    std::vector<std::uint64_t> count(const binning& rule) const {
        std::vector<array_part> parts;
        parts.reserve(pieces_.size());
        for (const expression_piece& piece : pieces_) parts.push_back(queue_bin_counts(fused_, piece, rule));
        std::vector<std::uint64_t> total(rule.bins);
        std::vector<std::uint64_t> counts(rule.bins);
        for (const array_part& part : parts) {
            download(bytes_at(part, 0, sizeof(std::uint64_t)), counts.data(),
                     rule.bins * sizeof(std::uint64_t));
            std::ranges::transform(total, counts, total.begin(), std::plus{});
        }
        return total;
    }

    /// Undoes `order_of`. The highest number stands for every NaN.
    std::uint64_t key_with_order(std::uint64_t number) const {
        const std::uint64_t rising = number ^ order_.flip();
        if (!is_floating(order_.type)) return rising;
        const std::uint64_t sign = std::uint64_t{1} << (order_.bits() - 1);
        if (number == order_.highest()) return sign - 1;
        return rising >= sign ? rising - sign : sign | (sign - rising);
    }

    key_order order_;
    fused_expression fused_;
    std::vector<expression_piece> pieces_;
    std::map<std::pair<std::size_t, std::uint64_t>, std::vector<std::uint64_t>> passes_;
};

} // namespace

void nth_in_order(graph values, std::size_t nth, sort_order direction, void* result) {
    const std::size_t size = element_count(values);
    if (nth >= size)
        fail<argument_error>("cannot find the first {} in order among {} elements", nth + 1, size);
    const std::size_t bytes = size_of(values->type);
    const std::uint64_t bits = nth_finder(std::move(values), direction).bits_at(nth);
    std::memcpy(result, &bits, bytes);
}

double quantile_of(graph values, double fraction) {
    const std::size_t size = element_count(values);
    if (size == 0) fail<argument_error>("a quantile of no elements has no value");
    if (std::isnan(fraction) || fraction < 0 || fraction > 1)
        fail<argument_error>("a quantile is at a fraction from 0 to 1, not {}", fraction);
    const scalar_type type = values->type;
    nth_finder finder(std::move(values), ascending);
    const auto value_at = [&](std::size_t nth) {
        const std::uint64_t bits = finder.bits_at(nth);
        double result = 0;
        with_number_type(type, [&]<class T>(T /*zero*/) { result = static_cast<double>(load_as<T>(&bits)); });
        return result;
    };
    const double position = fraction * static_cast<double>(size - 1);
    const double weight = position - std::floor(position);
    const double below = value_at(static_cast<std::size_t>(position));
    if (weight == 0) return below;
    const double above = value_at(static_cast<std::size_t>(position) + 1);
    return std::isfinite(below) && std::isfinite(above) ? std::lerp(below, above, weight) : below + above;
}

} // namespace yoke::detail
