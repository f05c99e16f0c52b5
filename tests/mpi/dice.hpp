/// Random choices that all ranks make alike.
#pragma once

#include "clusters.hpp"

#include <algorithm>
#include <cstdlib>
#include <random>

namespace yoke::test {

inline unsigned seeds_to_try(unsigned usually) {
    return std::getenv("YOKE_TEST_LARGE") != nullptr ? 10 * usually : usually;
}

class dice {
public:
    explicit dice(unsigned seed) : random_(seed) {}

    std::size_t below(std::size_t limit) { return random_() % limit; }
    bool one_in(std::size_t count) { return below(count) == 0; }
    std::size_t among(std::initializer_list<std::size_t> values) {
        return values.begin()[below(values.size())];
    }

    /// This rank's piece when `size` elements are cut anywhere. Pieces are often empty.
    mpi::slice cut(std::size_t size) {
        std::vector<std::size_t> cuts{0, size};
        for (int rank = 1; rank < world_size(); ++rank)
            cuts.push_back(one_in(4) ? cuts[below(cuts.size())] : below(size + 1));
        std::ranges::sort(cuts);
        return {cuts[world_rank()], cuts[world_rank() + 1]};
    }

    /// `ranks` as they are, or with weights of which some may be 0.
    mpi::cluster weighted(const mpi::cluster& ranks) {
        if (one_in(2)) return ranks;
        std::vector<double> weights(ranks.size());
        const auto others = static_cast<std::size_t>(ranks.size());
        for (int rank = 0; rank < ranks.size(); ++rank)
            if (ranks.share(others, rank).size() > 0)
                weights[rank] = static_cast<double>(among({0, 1, 3, 50}));
        return std::ranges::max(weights) > 0 ? ranks.with_weights(weights) : ranks;
    }

private:
    std::mt19937 random_;
};

} // namespace yoke::test
