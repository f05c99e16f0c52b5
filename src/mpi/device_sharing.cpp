#include "mpi/device_sharing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

namespace yoke::detail {
namespace {

/// Deals things, numbered from 0, to ranks that each can use only some of them. In each round every rank
/// takes one more, if need be from a rank that can take another instead. That gives the most even deal.
class even_deal {
public:
    even_deal(const std::vector<std::vector<std::size_t>>& usable, std::size_t things)
        : usable_(usable), owners_(things) {
        std::vector<bool> is_served(usable.size());
        while (std::ranges::count(is_served, false) > 0) {
            for (std::size_t rank = 0; rank < usable.size(); ++rank) {
                std::vector<bool> was_asked(usable.size());
                is_served[rank] = is_served[rank] || !take_one_more(rank, was_asked);
            }
        }
    }

    bool gives(std::size_t thing, std::size_t rank) const { return owners_[thing] == rank; }

    std::size_t count_for(std::size_t rank) const {
        return static_cast<std::size_t>(std::ranges::count(owners_, std::optional(rank)));
    }

private:
    bool take_one_more(std::size_t rank, std::vector<bool>& was_asked) {
        was_asked[rank] = true;
        const std::vector<std::size_t>& choice = usable_[rank];
        auto taken = std::ranges::find_if(choice, [&](std::size_t thing) { return !owners_[thing]; });
        if (taken == choice.end())
            taken = std::ranges::find_if(choice, [&](std::size_t thing) {
                return !was_asked[*owners_[thing]] && take_one_more(*owners_[thing], was_asked);
            });
        if (taken == choice.end()) return false;
        owners_[*taken] = rank;
        return true;
    }

    const std::vector<std::vector<std::size_t>>& usable_;
    std::vector<std::optional<std::size_t>> owners_;
};

void grant_whole_devices(std::span<const rank_offer> ranks, std::vector<std::vector<device_grant>>& grants) {
    std::map<std::string, std::size_t> numbers;
    std::vector<std::vector<std::size_t>> usable(ranks.size());
    for (std::size_t rank = 0; rank < ranks.size(); ++rank)
        for (const offered_device& device : ranks[rank].devices)
            if (!device.is_host_cpu)
                usable[rank].push_back(numbers.try_emplace(device.identity, numbers.size()).first->second);
    const even_deal deal(usable, numbers.size());
    for (std::size_t rank = 0; rank < ranks.size(); ++rank)
        for (std::size_t i = 0; i < ranks[rank].devices.size(); ++i)
            if (const offered_device& device = ranks[rank].devices[i];
                !device.is_host_cpu && deal.gives(numbers.at(device.identity), rank))
                grants[rank].push_back({i, 0, device.compute_units});
}

/// The cores of each rank that will use the CPU; none for the others.
std::vector<std::vector<std::size_t>> usable_cores_by_rank(std::span<const rank_offer> ranks) {
    std::vector<std::vector<std::size_t>> usable(ranks.size());
    std::set<std::size_t> taken_whole;
    const auto is_taken = [&](std::size_t core) { return taken_whole.contains(core); };
    const auto is_whole_cpu = [](const offered_device& each) {
        return each.is_host_cpu && !each.can_be_divided;
    };
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        const rank_offer& offer = ranks[rank];
        if (std::ranges::none_of(offer.devices, is_whole_cpu) || std::ranges::any_of(offer.cores, is_taken))
            continue;
        usable[rank] = offer.cores;
        taken_whole.insert(offer.cores.begin(), offer.cores.end());
    }
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        const rank_offer& offer = ranks[rank];
        if (std::ranges::any_of(offer.devices, &offered_device::is_host_cpu) &&
            std::ranges::none_of(offer.devices, is_whole_cpu))
            std::ranges::remove_copy_if(offer.cores, std::back_inserter(usable[rank]), is_taken);
    }
    return usable;
}

void grant_cores(std::span<const rank_offer> ranks, std::vector<std::vector<device_grant>>& grants) {
    const std::vector<std::vector<std::size_t>> usable = usable_cores_by_rank(ranks);
    std::size_t all_cores = 0;
    for (const std::vector<std::size_t>& cores : usable)
        if (!cores.empty()) all_cores = std::max(all_cores, cores.back() + 1);
    const even_deal deal(usable, all_cores);
    std::size_t dealt = 0;
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        const std::size_t cores = deal.count_for(rank);
        for (std::size_t i = 0; cores > 0 && i < ranks[rank].devices.size(); ++i) {
            const offered_device& device = ranks[rank].devices[i];
            if (!device.is_host_cpu) continue;
            const std::size_t all = device.compute_units;
            const std::size_t units = device.can_be_divided ? std::min(cores, all) : all;
            // Some drivers tie each compute unit to a core, so ranks take different ones where they can.
            grants[rank].push_back({i, dealt + units <= all ? dealt : 0, units});
        }
        dealt += cores;
    }
}

} // namespace

std::vector<std::string> identities_of(std::span<const device_facts> devices, const std::string& view) {
    std::vector<std::string> identities;
    std::map<std::string, std::size_t> seen;
    for (const device_facts& device : devices) {
        const std::string model = fmt::format("{} on {}", device.name, device.platform);
        identities.push_back(!device.uuid.empty()  ? "uuid:" + device.uuid
                             : !device.pci.empty() ? "pci:" + device.pci
                                                   : fmt::format("{} #{}{}", model, seen[model]++, view));
    }
    return identities;
}

std::vector<std::vector<device_grant>> share_out(std::span<const rank_offer> ranks) {
    std::vector<std::vector<device_grant>> grants(ranks.size());
    grant_whole_devices(ranks, grants);
    grant_cores(ranks, grants);
    for (std::vector<device_grant>& own : grants) std::ranges::sort(own, {}, &device_grant::device);
    return grants;
}

} // namespace yoke::detail
