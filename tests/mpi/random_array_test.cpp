// Random steps on two spread arrays, against the same steps on vectors.
#include "dice.hpp"
#include "spread_arrays.hpp"

#include <numeric>

namespace yoke::test {
namespace {

struct mirrored_array {
    mpi::array<int> spread;
    std::vector<int> host;
};

mirrored_array mirror_of(dice& roll, const mpi::cluster& ranks, std::size_t size) {
    std::vector<int> host(size);
    const std::size_t kinds = roll.among({1, 3, 1000});
    for (int& value : host) value = static_cast<int>(roll.below(kinds)) - 1;
    const mpi::cluster home = roll.weighted(ranks);
    if (roll.one_in(3))
        return {mpi::array<int>::from_rank(home, static_cast<int>(roll.below(ranks.size())), host), host};
    return {mpi::array<int>::from_pieces(home, part_of(host, roll.cut(size))), host};
}

/// The expression shares the array's elements, and the vector shows what it should hold.
std::pair<expr<int>, std::vector<int>> random_view(dice& roll, const mirrored_array& of, std::size_t size) {
    const std::size_t step = size > 0 && of.host.size() >= 2 * size && roll.one_in(2) ? 2 : 1;
    const std::size_t first = roll.below(of.host.size() - step * size + 1);
    expr<int> view = strided(slice(of.spread, first, first + step * size), step);
    std::vector<int> host(size);
    for (std::size_t i = 0; i < size; ++i) host[i] = of.host[first + i * step];
    if (!roll.one_in(3)) return {view, host};
    std::ranges::reverse(host);
    return {reversed(view), host};
}

void subtract_views(dice& roll, mirrored_array& x, const mirrored_array& y) {
    const std::size_t most = std::min(x.host.size(), y.host.size());
    const std::size_t size = roll.one_in(2) ? most : roll.below(most + 1);
    auto [left, left_host] = random_view(roll, x, size);
    auto [right, right_host] = random_view(roll, y, size);
    x.spread = std::move(left) - std::move(right);
    x.host.resize(size);
    std::ranges::transform(left_host, right_host, x.host.begin(), std::minus{});
}

void sort_together(dice& roll, mirrored_array& keys, mirrored_array& values) {
    const bool is_rising = roll.one_in(2);
    mpi::sort_by_key(keys.spread, values.spread, is_rising ? ascending : descending);
    std::vector<std::size_t> order(keys.host.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](std::size_t i) { return is_rising ? keys.host[i] : -keys.host[i]; });
    for (std::vector<int>* host : {&keys.host, &values.host})
        std::ranges::transform(order, host->begin(), [old = *host](std::size_t i) { return old[i]; });
}

void compare_reductions(dice& roll, const mirrored_array& of) {
    const auto [view, host] = random_view(roll, of, roll.below(of.host.size() + 1));
    std::vector<int> sums(host.size());
    std::exclusive_scan(host.begin(), host.end(), sums.begin(), 5);
    EXPECT_EQ(mpi::exclusive_scan(view, 5).to_vector(), sums);
    EXPECT_EQ(sum(view), std::accumulate(host.begin(), host.end(), std::int64_t{0}));
    if (host.empty()) return;
    EXPECT_EQ(argmax(view), std::ranges::max_element(host) - host.begin());
}

void take_random_steps(dice& roll, const mpi::cluster& ranks) {
    mirrored_array x = mirror_of(roll, ranks, roll.below(roll.among({4, 30, 3000})));
    mirrored_array y = mirror_of(roll, ranks, x.host.size());
    for (int step = 0; step < 6; ++step) {
        if (roll.one_in(2)) std::swap(x, y);
        const mirrored_array snapshot = roll.one_in(2) ? x : mirrored_array{};
        const std::size_t kind = roll.below(4);
        if (kind == 0) subtract_views(roll, x, roll.one_in(2) ? x : y);
        if (kind == 1 && y.host.size() != x.host.size()) y = mirror_of(roll, ranks, x.host.size());
        if (kind == 1) sort_together(roll, x, y);
        if (kind == 2) compare_reductions(roll, x);
        if (kind == 3) x.spread = mpi::array<int>(roll.weighted(ranks), x.spread);
        EXPECT_EQ(x.spread.to_vector(), x.host) << "step " << step << " of kind " << kind;
        EXPECT_EQ(y.spread.to_vector(), y.host) << "step " << step << " of kind " << kind;
        EXPECT_EQ(snapshot.spread.to_vector(), snapshot.host);
    }
}

TEST(spread_array, random_steps_give_what_they_do_on_the_host) {
    const std::vector<mpi::cluster> clusters = three_clusters();
    for (unsigned seed = 0; seed < seeds_to_try(15); ++seed) {
        SCOPED_TRACE(seed);
        dice roll(seed);
        EXPECT_NO_THROW(take_random_steps(roll, clusters[seed % clusters.size()]));
    }
}

} // namespace
} // namespace yoke::test
