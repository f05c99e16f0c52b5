#include "algorithm/sort/splitters.hpp"
#include <cassert>

#include <algorithm>

namespace yoke::detail {
namespace {

constexpr std::size_t probes_per_splitter = 255;

/// The search for the key at one boundary. The keys that may still be it begin with the known bits of `key`.
struct splitter_search {
    std::size_t boundary = 0;
    std::uint64_t key = 0;
    std::vector<index_range> candidates; ///< In each part.

    /// `counts` has, for each part, this search's answers from index `first` on.
    void narrow(const std::vector<std::vector<std::uint64_t>>& counts, std::size_t first, std::size_t shift) {
        const auto keys_before = [&](std::size_t probe) {
            std::size_t sum = 0;
            for (const auto& of_part : counts) sum += of_part[first + probe];
            return sum;
        };
        std::size_t digit = 0;
        while (digit < probes_per_splitter && keys_before(digit) <= boundary) ++digit;
        key |= std::uint64_t{digit} << shift;
        for (std::size_t part = 0; part < counts.size(); ++part) {
            if (digit > 0) candidates[part].begin = counts[part][first + digit - 1];
            if (digit < probes_per_splitter) candidates[part].end = counts[part][first + digit];
        }
    }

    /// The candidates are all equal by now, and those of earlier parts come first.
    std::vector<std::size_t> cuts() const {
        std::size_t ties = boundary;
        for (const index_range equal : candidates) ties -= equal.begin;
        std::vector<std::size_t> result;
        for (const index_range equal : candidates) {
            result.push_back(equal.begin + std::min(ties, equal.size()));
            ties -= std::min(ties, equal.size());
        }
        assert(ties == 0);
        return result;
    }
};

} // namespace

std::vector<std::vector<std::size_t>> cuts_at(const key_order& order, const std::vector<sortable_part>& parts,
                                              const std::vector<std::size_t>& boundaries) {
    std::vector<splitter_search> searches;
    for (const std::size_t boundary : boundaries) {
        splitter_search& search = searches.emplace_back(splitter_search{boundary});
        for (const sortable_part& part : parts) search.candidates.push_back({0, part.keys->range.size()});
    }
    for (std::size_t shift = order.bits(); shift != 0;) {
        shift -= 8;
        std::vector<std::uint64_t> probes;
        for (const splitter_search& search : searches)
            for (std::uint64_t digit = 1; digit <= probes_per_splitter; ++digit)
                probes.push_back(search.key | digit << shift);
        std::vector<std::vector<std::uint64_t>> counts;
        counts.reserve(parts.size());
        for (const sortable_part& part : parts) counts.push_back(count_keys_before(order, part, probes));
        for (std::size_t i = 0; i < searches.size(); ++i)
            searches[i].narrow(counts, i * probes_per_splitter, shift);
    }
    std::vector<std::vector<std::size_t>> cuts;
    cuts.reserve(searches.size());
    for (const splitter_search& search : searches) cuts.push_back(search.cuts());
    return cuts;
}

} // namespace yoke::detail
