#include "data/element_shares.hpp"

#include "schedule/shares.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <tuple>
#include <utility>

namespace yoke::detail {
namespace {

/// With fewer elements each, a second card's launches and waits cost more than its share saves. It counts
/// elements, not bytes, so that arrays of different types are split alike.
constexpr std::size_t smallest_worthwhile_share = std::size_t{1} << 22;

bool has_own_memory(const device_facts& device) {
    return device.kind != device_kind::cpu && !device.unified_memory;
}

std::vector<std::size_t> counts_by_weight(std::size_t size, std::span<const double> weights) {
    std::vector<std::size_t> counts;
    for (const index_range share : shares_by_weight(size, weights)) counts.push_back(share.size());
    return counts;
}

class element_placer {
public:
    element_placer(const layout_request& request, std::span<const device_facts* const> devices,
                   const room_of_member& room)
        : request_(request), devices_(devices), room_(room) {}

    std::optional<std::vector<std::size_t>> by_weight(std::span<const double> asked) const {
        std::vector<double> weights(asked.begin(), asked.end());
        for (std::size_t member = 0; member < weights.size(); ++member)
            if (weights[member] > 0 && !usable(member)) weights[member] = 0;
        if (std::ranges::max(weights) == 0) return std::nullopt;
        return counts_by_weight(request_.size, weights);
    }

    std::optional<std::vector<std::size_t>> by_speed(std::span<const double> speeds) const {
        std::vector<std::size_t> order(devices_.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, std::greater{}, [&](std::size_t m) {
            return std::tuple(has_own_memory(*devices_[m]), standing_of(devices_[m]->kind), speeds[m]);
        });
        order.erase(order.begin(), std::ranges::find_if(order, [&](std::size_t m) { return usable(m); }));
        if (order.empty()) return std::nullopt;

        std::vector<std::size_t> counts = counts_by_weight(request_.size, speed_weights(order, speeds));
        spill(counts, order);
        return counts;
    }

private:
    bool usable(std::size_t member) const {
        return (!request_.needs_fp64 || devices_[member]->fp64) && room_(member).has_value();
    }

    /// In elements, leaving some memory to the driver and to scratch space.
    std::size_t capacity(std::size_t member) const {
        if (!usable(member)) return 0;
        if (request_.element_size == 0) return request_.size;
        const std::size_t free = room_(member).value_or(0);
        return (free - std::min(free, devices_[member]->global_memory / 16)) / request_.element_size;
    }

    std::vector<double> speed_weights(std::span<const std::size_t> order,
                                      std::span<const double> speeds) const {
        const std::size_t fastest = order.front();
        const auto keeps_up = [&](std::size_t member) {
            return has_own_memory(*devices_[member]) && devices_[member]->kind == devices_[fastest]->kind &&
                   4 * speeds[member] >= speeds[fastest];
        };
        std::vector<double> weights(devices_.size());
        weights[fastest] = speeds[fastest];
        std::size_t sharers = 1;
        for (const std::size_t member : order.subspan(1)) {
            if (request_.size / (sharers + 1) < smallest_worthwhile_share) break;
            if (!keeps_up(member) || !usable(member)) continue;
            weights[member] = speeds[member];
            ++sharers;
        }
        return weights;
    }

    void spill(std::vector<std::size_t>& counts, std::span<const std::size_t> order) const {
        std::size_t homeless = 0;
        for (const std::size_t member : order) {
            const std::size_t kept = counts[member] == 0 ? 0 : std::min(counts[member], capacity(member));
            homeless += std::exchange(counts[member], kept) - kept;
        }
        for (const std::size_t member : order) {
            if (homeless == 0) return;
            const std::size_t spare = std::max(capacity(member), counts[member]) - counts[member];
            counts[member] += std::min(homeless, spare);
            homeless -= std::min(homeless, spare);
        }
        counts[order.front()] += homeless;
    }

    const layout_request& request_;
    std::span<const device_facts* const> devices_;
    const room_of_member& room_;
};

} // namespace

std::optional<std::vector<std::size_t>>
place_elements(const layout_request& request, std::span<const device_facts* const> devices,
               std::span<const double> weights, const room_of_member& room, const speed_meter& measure) {
    const element_placer placer(request, devices, room);
    return weights.empty() ? placer.by_speed(speeds_of(devices, measure)) : placer.by_weight(weights);
}

std::size_t most_part_elements(const device_facts& device, std::size_t element_size) {
    constexpr std::size_t most = std::size_t{1} << 31;
    if (element_size == 0) return most;
    return std::bit_floor(std::clamp<std::size_t>(device.max_allocation / element_size, 1, most));
}

} // namespace yoke::detail
