// Splitters are found by sampling. One round of samples would leave the ranks only roughly even, so the keys
// between the two samples around each boundary are sampled again, until none is left. A round divides their
// number by about ten, and its messages grow with the number of ranks but not with the keys.
#include "mpi/array/sample_splitters.hpp"

#include "mpi/cluster_state.hpp"

#include <algorithm>
#include <cstring>
#include <random>

namespace yoke::detail {
namespace {

constexpr std::size_t samples_per_boundary = 16;

/// A key's place in the order, and its index in the whole array. No two keys have the same.
using key_place = std::pair<std::uint64_t, std::uint64_t>;

/// A number that rises in the order of the sort, as `order_of` in key_order.cl does.
std::uint64_t rising_number(const sorted_keys& keys, std::size_t index) {
    using enum scalar_type;
    const std::size_t size = size_of(keys.type);
    const std::uint64_t sign = std::uint64_t{1} << (8 * size - 1);
    std::uint64_t bits = 0;
    std::memcpy(&bits, keys.bytes + index * size, size);
    if (keys.type == f32 || keys.type == f64) {
        const std::uint64_t magnitude = bits & ~sign;
        if (magnitude > (keys.type == f32 ? 0x7f80'0000 : 0x7ff0'0000'0000'0000)) return UINT64_MAX;
        bits = bits == magnitude ? sign + magnitude : sign - magnitude;
    } else if (keys.type == i8 || keys.type == i16 || keys.type == i32 || keys.type == i64) {
        bits ^= sign;
    }
    return keys.direction == descending ? ~bits : bits;
}

std::vector<std::uint64_t> sum_on_all(const mpi::cluster& ranks, std::vector<std::uint64_t> numbers) {
    MPI_Allreduce(MPI_IN_PLACE, numbers.data(), static_cast<int>(numbers.size()), MPI_UINT64_T, MPI_SUM,
                  ranks.state().ranks.get());
    return numbers;
}

std::vector<std::uint64_t> sum_of_earlier_ranks(const mpi::cluster& ranks,
                                                const std::vector<std::uint64_t>& numbers) {
    std::vector<std::uint64_t> sums(numbers.size());
    MPI_Scan(numbers.data(), sums.data(), static_cast<int>(sums.size()), MPI_UINT64_T, MPI_SUM,
             ranks.state().ranks.get());
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] -= numbers[k];
    return sums;
}

class boundary_search {
public:
    boundary_search(const mpi::cluster& ranks, const rank_layout& layout, const sorted_keys& keys)
        : ranks_(ranks), layout_(layout), keys_(keys), own_(layout[ranks.rank()]),
          open_(layout.size() - 1, {0, own_.size()}) {}

    /// False once every boundary is found.
    bool narrow() {
        std::vector<std::uint64_t> sizes;
        sizes.reserve(open_.size());
        for (const index_range open : open_) sizes.push_back(open.size());
        const std::vector<std::uint64_t> totals = sum_on_all(ranks_, sizes);
        if (std::ranges::all_of(totals, [](std::uint64_t total) { return total == 0; })) return false;

        const std::vector<key_place> samples = draw(sum_of_earlier_ranks(ranks_, sizes), totals);
        std::vector<std::uint64_t> here(samples.size());
        for (std::size_t k = 0; k < samples.size(); ++k) here[k] = keys_before(samples[k]);
        const std::vector<std::uint64_t> everywhere = sum_on_all(ranks_, here);
        for (std::size_t k = 0; k < samples.size(); ++k) {
            const std::size_t boundary = k / samples_per_boundary;
            if (totals[boundary] == 0) continue;
            index_range& open = open_[boundary];
            const bool is_own = own_.begin <= samples[k].second && samples[k].second < own_.end;
            if (everywhere[k] < layout_[boundary].end)
                open.begin = std::max<std::size_t>(open.begin, here[k] + (is_own ? 1 : 0));
            else
                open.end = std::min<std::size_t>(open.end, here[k]);
        }
        return true;
    }

    std::vector<index_range> ranges() const {
        std::vector<index_range> result(layout_.size(), {0, own_.size()});
        for (std::size_t boundary = 0; boundary < open_.size(); ++boundary)
            result[boundary].end = result[boundary + 1].begin = open_[boundary].begin;
        return result;
    }

private:
    key_place place_of(std::size_t index) const { return {rising_number(keys_, index), own_.begin + index}; }

    std::size_t keys_before(const key_place& sample) const {
        return first_that_fails({0, own_.size()},
                                [&](std::size_t index) { return place_of(index) < sample; });
    }

    /// Random ones of each boundary's open keys, on all ranks. Only a sample's holder adds anything to it.
    std::vector<key_place> draw(const std::vector<std::uint64_t>& earlier,
                                const std::vector<std::uint64_t>& totals) {
        std::vector<std::uint64_t> words(2 * samples_per_boundary * open_.size());
        for (std::size_t k = 0; k < words.size() / 2; ++k) {
            const std::size_t boundary = k / samples_per_boundary;
            if (totals[boundary] == 0) continue;
            const std::uint64_t offset = random_() % totals[boundary] - earlier[boundary];
            if (offset < open_[boundary].size())
                std::tie(words[2 * k], words[2 * k + 1]) = place_of(open_[boundary].begin + offset);
        }
        words = sum_on_all(ranks_, words);
        std::vector<key_place> samples(words.size() / 2);
        for (std::size_t k = 0; k < samples.size(); ++k) samples[k] = {words[2 * k], words[2 * k + 1]};
        return samples;
    }

    const mpi::cluster& ranks_;
    const rank_layout& layout_;
    const sorted_keys& keys_;
    index_range own_;
    std::vector<index_range>
        open_;               ///< For each boundary, this rank's keys that may still lie on either side.
    std::mt19937_64 random_; ///< The same on all ranks.
};

} // namespace

std::vector<index_range> keys_by_rank(const mpi::cluster& ranks, const rank_layout& layout,
                                      const sorted_keys& keys) {
    boundary_search search(ranks, layout, keys);
    while (search.narrow()) {
    }
    return search.ranges();
}

} // namespace yoke::detail
