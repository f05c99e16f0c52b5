/// Sets of strided intervals against a model with one bit for each index.
#include "coherence/range_set.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <cstdint>
#include <random>

namespace yoke::detail {
namespace {

constexpr std::size_t modelled_indices = 400;
using index_bits = std::bitset<modelled_indices>;

index_bits bits_of(const strided_run& run) {
    index_bits bits;
    for (std::size_t row = 0; row < run.count; ++row)
        for (std::size_t i = 0; i < run.length; ++i) bits.set(run.first + row * run.period + i);
    return bits;
}

std::vector<index_range> ranges_of(const index_bits& bits) {
    std::vector<index_range> ranges;
    for (std::size_t i = 0; i < bits.size(); ++i) {
        if (!bits[i]) continue;
        if (ranges.empty() || ranges.back().end != i) ranges.push_back({i, i});
        ++ranges.back().end;
    }
    return ranges;
}

struct modelled_set {
    range_set set;
    index_bits bits;
};

/// Most have a period that is `usual_period` or a multiple of it. Some are empty, and some overlap
/// themselves.
modelled_set random_run(std::mt19937& random, std::size_t usual_period) {
    strided_run run;
    run.period = random() % 4 == 0 ? random() % 150 : usual_period * (1 + random() % 5 / 3);
    run.length = random() % (random() % 2 == 0 ? 4 : run.period + 2);
    run.first = random() % (random() % 2 == 0 ? 20 : 240);
    const std::size_t most = 1 + (modelled_indices - run.first - run.length) / (run.period + 1);
    run.count = random() % 2 == 0 ? most : random() % (most + 1);
    return {range_set(run), bits_of(run)};
}

void expect_as_modelled(const modelled_set& made) {
    const std::vector<index_range> ranges = ranges_of(made.bits);
    ASSERT_TRUE(std::ranges::equal(made.set, ranges));
    ASSERT_EQ(made.set.count(), made.bits.count());
    ASSERT_EQ(made.set.empty(), made.bits.none());
    ASSERT_EQ(made.set.hull(),
              (ranges.empty() ? index_range{} : index_range{ranges[0].begin, ranges.back().end}));
    index_bits in_runs;
    for (const strided_run& run : made.set.runs()) in_runs |= bits_of(run);
    ASSERT_EQ(in_runs, made.bits);
}

TEST(strided_sets, any_chain_of_operations_gives_what_the_bits_give) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const std::size_t period = 2 + random() % 24;
        std::vector<modelled_set> made;
        made.reserve(30);
        for (int i = 0; i < 6; ++i) made.push_back(random_run(random, period));
        for (int i = 0; i < 24; ++i) {
            const modelled_set a = made[random() % made.size()];
            const modelled_set b = made[random() % made.size()];
            ASSERT_EQ(a.set == b.set, a.bits == b.bits);
            ASSERT_EQ(a.set.includes(b.set), (b.bits & ~a.bits).none());
            if (i % 4 < 2) made.push_back({a.set | b.set, a.bits | b.bits});
            if (i % 4 == 2) made.push_back({a.set - b.set, a.bits & ~b.bits});
            if (i % 4 == 3) made.push_back({a.set & b.set, a.bits & b.bits});
            ASSERT_NO_FATAL_FAILURE(expect_as_modelled(made.back()));
            ASSERT_TRUE(((a.set - b.set) | (a.set & b.set)) == a.set);
        }
    }
}

constexpr std::size_t tall_rows = 1'000'000'000;
constexpr std::size_t tall_pitch = 1000;

range_set tall_block(index_range columns, index_range rows = {0, tall_rows}) {
    return range_set(
        strided_run{rows.begin * tall_pitch + columns.begin, columns.size(), tall_pitch, rows.size()});
}

TEST(strided_sets, columns_of_a_billion_rows_stay_a_few_runs) {
    const range_set all = index_range{0, tall_rows * tall_pitch};
    const range_set block = tall_block({100, 200});
    const range_set edges = block - tall_block({101, 198});
    EXPECT_EQ(edges.runs().size(), 2U);
    EXPECT_EQ(edges.count(), 3 * tall_rows);
    EXPECT_EQ((all - block).runs().size(), 3U);
    EXPECT_EQ(((all - block) | block).runs().size(), 1U);
    EXPECT_EQ((block | tall_block({200, 300})).runs().size(), 1U);
    EXPECT_EQ((block & tall_block({150, 300}, {7, 900'000'000})), tall_block({150, 200}, {7, 900'000'000}));
    EXPECT_EQ((block & index_range{150, 500'000'000'120}).runs().size(), 3U);
    EXPECT_TRUE(block.includes(edges));
    EXPECT_FALSE(edges.includes(block));
}

TEST(strided_sets, periods_that_are_multiples_of_each_other_stay_a_few_runs) {
    const range_set block = tall_block({100, 200});
    const range_set even_rows(strided_run{100, 100, 2 * tall_pitch, tall_rows / 2});
    EXPECT_EQ((block - even_rows).runs().size(), 1U);
    EXPECT_EQ(((block - even_rows) | even_rows).runs().size(), 1U);
    const std::size_t plane = tall_rows / 10 * tall_pitch;
    const range_set in_planes = block & range_set(strided_run{0, plane, 2 * plane, 5});
    EXPECT_EQ(in_planes.runs().size(), 5U);
    EXPECT_EQ(in_planes.count(), 100 * tall_rows / 2);
}

TEST(strided_sets, taking_pieces_out_and_putting_them_back_leaves_no_fragments) {
    std::mt19937_64 random(1);
    range_set columns = tall_block({0, 1}) | tall_block({500, 520}) | tall_block({990, 999});
    for (int i = 0; i < 200; ++i) {
        const std::size_t begin = random() % (i % 2 == 0 ? 5000 : tall_rows * tall_pitch);
        const range_set piece = columns & index_range{begin, begin + random() % 9000};
        columns = (columns - piece) | piece;
        ASSERT_EQ(columns.runs().size(), 3U) << i;
    }
    EXPECT_EQ(columns.count(), 30 * tall_rows);
}

TEST(strided_sets, rows_that_are_added_one_by_one_become_one_run) {
    range_set block;
    for (std::size_t row = 0; row < 50; ++row) block = block | tall_block({5, 9}, {row, row + 1});
    ASSERT_EQ(block.runs().size(), 1U);
    EXPECT_EQ(block.runs()[0], (strided_run{5, 4, tall_pitch, 50}));
}

TEST(strided_sets, a_set_may_reach_the_largest_size) {
    const range_set top(strided_run{SIZE_MAX - 93, 3, 10, 10});
    const range_set rest = range_set(index_range{0, SIZE_MAX}) - top;
    EXPECT_EQ(rest.count(), SIZE_MAX - 30);
    EXPECT_EQ((rest | top), range_set(index_range{0, SIZE_MAX}));
}

} // namespace
} // namespace yoke::detail
