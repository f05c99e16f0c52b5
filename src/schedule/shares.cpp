#include "schedule/shares.hpp"

#include <cmath>
#include <numeric>

namespace yoke::detail {

std::vector<index_range> shares_by_weight(std::size_t total, std::span<const double> weights) {
    const long double whole = std::accumulate(weights.begin(), weights.end(), 0.0L);
    std::vector<index_range> shares;
    long double so_far = 0;
    std::size_t begin = 0;
    for (const double weight : weights) {
        so_far += weight;
        const long double edge = std::round(static_cast<long double>(total) * (so_far / whole));
        const std::size_t end = so_far < whole ? std::min(total, static_cast<std::size_t>(edge)) : total;
        shares.push_back({begin, end});
        begin = end;
    }
    return shares;
}

} // namespace yoke::detail
