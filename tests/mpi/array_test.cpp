#include "mpi/messages.hpp"
#include "mpi/spread_arrays.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace yoke::test {
namespace {

using spread_ints = mpi::array<int>;

static_assert(!std::is_assignable_v<decltype(mpi::array<std::array<int, 2>>()[0]), std::array<int, 2>>);
static_assert(!std::is_assignable_v<decltype(spread_ints().piece()), array<int>>);

TEST(spread_array, holds_what_its_ranks_or_one_rank_gave_whatever_the_size) {
    for (const mpi::cluster& ranks : three_clusters()) {
        for (const std::size_t size : {0, 1, 2, 1009}) {
            const std::vector<int> all = random_ints(size, -99, 99);
            const int last = ranks.size() - 1;
            const std::vector<int> ignored{7, 7, 7};
            for (const spread_ints& x :
                 {in_uneven_pieces(ranks, all),
                  spread_ints::from_rank(ranks, last, ranks.rank() == last ? all : ignored)}) {
                EXPECT_EQ(x.size(), size);
                EXPECT_EQ(x.to_vector(), all);
                EXPECT_EQ(x.to_vector(0), ranks.rank() == 0 ? all : std::vector<int>());
                const auto mine = std::span(all).subspan(x.piece_start(), x.shares()[ranks.rank()]);
                EXPECT_EQ(x.piece().to_vector(), std::vector(mine.begin(), mine.end()));
                EXPECT_TRUE(ranks.team() || mine.empty());
                EXPECT_TRUE(size == 0 || x[size / 2] == all[size / 2]);
            }
        }
    }
}

TEST(spread_array, shares_follow_the_weights_or_the_pieces) {
    std::vector<double> weights(world_size());
    std::iota(weights.begin(), weights.end(), 1);
    const mpi::cluster ranks = full_cluster().with_weights(weights);
    std::vector<std::size_t> shares(weights.begin(), weights.end());
    for (std::size_t& share : shares) share *= 10;
    const std::size_t size = std::accumulate(shares.begin(), shares.end(), std::size_t{0});

    const spread_ints sevens = spread_ints::filled(ranks, size, 7);
    EXPECT_EQ(sevens.shares(), shares);
    EXPECT_EQ(sevens.to_vector(), std::vector(size, 7));
    EXPECT_EQ(spread_ints(ranks, 3).to_vector(), std::vector(3, 0));
    EXPECT_EQ(spread_ints::filled(ranks, 3, 1e30).to_vector(), std::vector(3, INT32_MAX));

    const auto firsts = spread_ints::from_pieces(ranks, sevens.piece().slice(0, 2));
    EXPECT_EQ(firsts.shares(), std::vector<std::size_t>(world_size(), 2));
    EXPECT_EQ(firsts.to_vector(), std::vector(2 * weights.size(), 7));
}

TEST(spread_array, a_rank_with_no_device_hands_its_device_piece_on) {
    const mpi::cluster ranks = cluster_without(0);
    const auto x = spread_ints::from_pieces(ranks, array<int>(best_workers(1), {ranks.rank()}));
    std::vector<int> expected(ranks.size());
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(x.to_vector(), expected);
    EXPECT_EQ(x.shares().front(), ranks.size() == 1 ? 1 : 0);
}

TEST(spread_array, operands_with_unlike_shares_meet_element_by_element) {
    for (const mpi::cluster& ranks : three_clusters()) {
        for (const std::size_t size : {1, 1009}) {
            const std::vector<int> a = random_ints(size, -99, 99);
            const std::vector<int> b = random_ints(size, 0, 9999);
            const spread_ints x = in_uneven_pieces(ranks, a);
            const spread_ints y = spread_ints::from_rank(ranks, 0, b);
            std::vector<int> expected(size);
            for (std::size_t i = 0; i < size; ++i) expected[i] = a[i] - b[i];

            const spread_ints difference = x - y;
            EXPECT_EQ(difference.to_vector(), expected);
            EXPECT_EQ(difference.shares(), x.shares());
            const spread_ints evened(ranks, x - y);
            EXPECT_EQ(evened.to_vector(), expected);
            EXPECT_EQ(evened.shares(), y.shares());
        }
    }
}

TEST(spread_array, an_ordinary_array_that_all_ranks_have_is_an_operand_or_a_table) {
    const mpi::cluster ranks = full_cluster();
    const array<int> tens(ranks.team().value_or(best_workers(1)), {0, 10, 20, 30});
    const spread_ints x = in_uneven_pieces(ranks, std::vector{3, 1, 0, 2});
    EXPECT_EQ(spread_ints(tens - x).to_vector(), (std::vector{-3, 9, 20, 28}));
    EXPECT_EQ(spread_ints(gather(tens, x)).to_vector(), (std::vector{30, 10, 0, 20}));
}

TEST(spread_array, an_ordinary_array_that_differs_between_ranks_is_refused) {
    const mpi::cluster ranks = full_cluster();
    if (ranks.size() == 1) GTEST_SKIP() << "needs two ranks";
    array<int> tens(ranks.team().value_or(best_workers(1)), {0, 10, 20, 30});
    const spread_ints x = in_uneven_pieces(ranks, std::vector{3, 1, 0, 2});
    EXPECT_EQ(spread_ints(tens - x)[0], -3);
    if (ranks.rank() == 1) tens.set(3, 31);
    EXPECT_TRUE(throws<argument_error>([&] { return spread_ints(tens - x); }, {"rank 1", "checksum"}));
    const std::vector<double> weights{1, 1.0 + ranks.rank()};
    const team own = tens.team();
    EXPECT_TRUE(throws<argument_error>(
        [&] { return spread_ints(ranks, random_stream(1).discrete(own, 9, weights)); }, {"rank 1"}));
}

TEST(spread_array, views_reach_across_ranks) {
    constexpr std::size_t size = 100;
    const std::vector<int> all = random_ints(size, -999, 999);
    for (const mpi::cluster& ranks : three_clusters()) {
        const spread_ints x = in_uneven_pieces(ranks, all);
        for (const std::size_t shift : {1, 60}) {
            std::vector<int> expected;
            for (std::size_t i = shift; i < size; ++i) expected.push_back(all[i] - all[i - shift]);
            EXPECT_EQ(spread_ints(slice(x, shift, size) - slice(x, 0, size - shift)).to_vector(), expected);
        }
        for (const std::size_t step : {1, 3, 70}) {
            std::vector<int> forwards;
            std::vector<int> backwards;
            for (std::size_t i = 0; i < size; i += step) {
                forwards.push_back(all[i]);
                backwards.push_back(all[size - 1 - i]);
            }
            EXPECT_EQ(spread_ints(strided(x, step)).to_vector(), forwards);
            EXPECT_EQ(spread_ints(strided(reversed(x), step)).to_vector(), backwards);
        }
    }
}

TEST(spread_array, indices_and_random_numbers_are_those_of_one_process) {
    constexpr std::size_t size = 1009;
    const auto recipe = [] { return random_stream(5).bits<std::int64_t>(size) ^ indices(size); };
    const std::vector<std::int64_t> alone = array<std::int64_t>(best_workers(1), recipe()).to_vector();
    for (const mpi::cluster& ranks : three_clusters()) {
        EXPECT_EQ(mpi::array<std::int64_t>(ranks, recipe()).to_vector(), alone);
        EXPECT_EQ(mpi::array<std::int64_t>(mpi::spread(ranks, recipe())).to_vector(), alone);
    }
}

TEST(spread_array, is_a_value_and_an_expression_is_a_snapshot) {
    const mpi::cluster ranks = cluster_without(1);
    spread_ints x = spread_ints::filled(ranks, 10, 5);
    const spread_ints one = spread_ints::filled(ranks, 10, 1);
    const spread_ints copy = x;
    x -= one;
    const expr<int> three = x - one;
    x -= one;
    const array<int> piece_of_threes = x.piece();
    x -= one;
    const void* const storage_of_twos = detail::storage_of(x.piece()).get();
    x -= one; // Nothing else owns these elements.
    x.wait();
    EXPECT_EQ(detail::storage_of(x.piece()).get(), storage_of_twos);
    EXPECT_EQ(x.to_vector(), std::vector(10, 1));
    EXPECT_EQ(copy.to_vector(), std::vector(10, 5));
    EXPECT_EQ(spread_ints(three).to_vector(), std::vector(10, 3));
    EXPECT_EQ(piece_of_threes.to_vector(), std::vector(x.shares()[ranks.rank()], 3));

    x = 9;
    EXPECT_EQ(x.to_vector(), std::vector(10, 9));
    x = expr<int>(4) - 1;
    EXPECT_EQ(x.to_vector(), std::vector(10, 3));
    x = constant(4, 2);
    EXPECT_EQ(x.to_vector(), std::vector(4, 2));
}

TEST(spread_array, with_no_cluster_is_empty) {
    spread_ints none;
    none = 3;
    mpi::sort(none);
    EXPECT_TRUE(none.to_vector().empty() && none.shares().empty() && mpi::inclusive_scan(none).empty());
    EXPECT_EQ(sum(none), 0);
    EXPECT_TRUE(throws<argument_error>([&] { none = constant(3, 1); }, {"no cluster", "mpi::spread"}));
}

TEST(spread_array, that_was_moved_from_has_no_elements) {
    spread_ints x(full_cluster(), 5);
    const spread_ints y = std::move(x);
    // NOLINTBEGIN(bugprone-use-after-move,clang-analyzer-cplusplus.Move): that is what is tested
    EXPECT_EQ(sum(x), 0);
    EXPECT_TRUE(mpi::inclusive_scan(x).empty());
    EXPECT_TRUE(throws<argument_error>([&] { return sum(y + x); }, {"differ in size"}));
    // NOLINTEND(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
}

TEST(spread_array, a_wait_on_some_ranks_only_is_named) {
    const mpi::cluster ranks = full_cluster();
    if (ranks.size() == 1) GTEST_SKIP() << "needs two ranks";
    const spread_ints x(ranks, 5);
    const auto differ = [&] { ranks.rank() == 0 ? x.wait() : ranks.together([] {}); };
    EXPECT_TRUE(throws<argument_error>(differ, {"rank 0 has [waiting for an array]"}));
}

TEST(spread_array, messages_longer_than_the_limit_arrive_whole) {
    const mpi::cluster ranks = full_cluster();
    const std::size_t usual = std::exchange(detail::longest_message(), 10);
    std::vector<int> all = random_ints(1009, -99, 99);
    spread_ints x = spread_ints::from_rank(ranks, 0, all);
    mpi::sort(x);
    std::ranges::sort(all);
    EXPECT_EQ(x.to_vector(), all);
    detail::longest_message() = usual;
}

TEST(spread_array, calls_for_one_process_refuse_it_and_say_what_to_do) {
    const mpi::cluster ranks = full_cluster();
    const spread_ints x(ranks, 10);
    const std::initializer_list<std::string_view> words{"10 elements", "spread over ranks", "piece()"};
    EXPECT_TRUE(throws<argument_error>([&] { const array<int> here = x; }, words));
    EXPECT_TRUE(throws<argument_error>([&] { (void)yoke::inclusive_scan(x); }, words));
    EXPECT_TRUE(throws<argument_error>([&] { (void)copy_if(x, x > 0); }, words));
    EXPECT_TRUE(throws<argument_error>([&] { (void)concatenate(x, x); }, words));
    EXPECT_TRUE(throws<argument_error>([&] { (void)mpi::inclusive_scan(indices(3)); }, {"mpi::spread"}));
    EXPECT_TRUE(throws<argument_error>([&] { spread_ints::from_pieces(ranks, x); }, {"spread already"}));
}

TEST(spread_array, a_wrong_call_is_refused_on_every_rank_and_the_next_works) {
    const mpi::cluster ranks = full_cluster();
    const spread_ints x = spread_ints::filled(ranks, 10, 1);
    const spread_ints elsewhere(full_cluster(), 10);
    EXPECT_TRUE(throws<argument_error>([&] { (void)x[10]; }, {"index 10", "10 elements"}));
    EXPECT_TRUE(throws<argument_error>([&] { x.to_vector(ranks.size()); }, {"the root is rank"}));
    EXPECT_TRUE(throws<argument_error>([&] { spread_ints::from_rank(ranks, -1, {}); }, {"rank -1"}));
    EXPECT_TRUE(throws<argument_error>([&] { (void)(x - spread_ints(ranks, 9)); }, {"10 and 9"}));
    EXPECT_TRUE(throws<argument_error>([&] { sum(x - elsewhere); }, {"different clusters"}));
    if (ranks.size() > 1) {
        const std::size_t rank = ranks.rank();
        const std::initializer_list<std::string_view> words{"same call", "rank 1"};
        EXPECT_TRUE(throws<argument_error>([&] { spread_ints(ranks, 10 + rank); }, words));
        EXPECT_TRUE(throws<argument_error>([&] { (void)x[rank]; }, words));
        EXPECT_TRUE(throws<argument_error>([&] { return rank == 0 ? min(x) : max(x); }, words));
        EXPECT_TRUE(throws<argument_error>([&] { spread_ints::from_rank(ranks, ranks.rank(), {}); }, words));
    }
    EXPECT_EQ(sum(x), 10);
}

TEST(spread_array, ranks_that_would_compute_unlike_pieces_are_refused) {
    const mpi::cluster ranks = full_cluster();
    if (ranks.size() == 1) GTEST_SKIP() << "needs two ranks";
    const bool is_first = ranks.rank() == 0;
    auto x = mpi::array<float>::filled(ranks, 10, 1);
    const float known_to_first = is_first ? 2.5F : 0;
    EXPECT_TRUE(throws<argument_error>(
        [&] { x = known_to_first * x; },
        {"rank 1 has [float v0 = the scalar 0] where rank 0 has [float v0 = the scalar 2.5]"}));

    const function<float(float)> own(
        source::from_string(is_first ? "float f(float x) { return x; }" : "float f(float x) { return -x; }"),
        "f");
    random_stream seeded(ranks.rank());
    const std::initializer_list<std::string_view> words{"same call", "rank 1"};
    EXPECT_TRUE(throws<argument_error>([&] { x = known_to_first; }, words));
    EXPECT_TRUE(throws<argument_error>([&] { x = is_first ? 1 : std::nextafter(1.0F, 2.0F); }, words));
    EXPECT_TRUE(throws<argument_error>([&] { x = is_first ? x + x : x * x; }, words));
    EXPECT_TRUE(throws<argument_error>([&] { x = is_first ? sin(x) : cos(x); }, words));
    EXPECT_TRUE(throws<argument_error>([&] { x = own(x); }, words));
    EXPECT_TRUE(throws<argument_error>([&] { x = seeded.uniform(10); }, words));
    EXPECT_TRUE(throws<argument_error>([&] { sum(mpi::spread(ranks, seeded.uniform(10))); }, words));
    EXPECT_TRUE(throws<argument_error>([&] { (void)count(x > known_to_first); }, words));
    EXPECT_TRUE(throws<argument_error>([&] { (void)mpi::exclusive_scan(x, known_to_first); }, words));
    EXPECT_EQ(x.to_vector(), std::vector(10, 1.0F));
}

struct padded {
    char grade;
    int history[2];
};
YOKE_STRUCT(padded, grade, history);

TEST(spread_array, ranks_must_agree_on_the_members_of_a_struct_but_not_on_its_padding) {
    const mpi::cluster ranks = full_cluster();
    if (ranks.size() == 1) GTEST_SKIP() << "needs two ranks";
    padded value{};
    std::memset(&value, ranks.rank(), sizeof value);
    value.grade = 'a';
    value.history[0] = value.history[1] = 7;
    mpi::array<padded> x(ranks, 5);
    x = value;
    EXPECT_EQ(x[4].history[1], 7);
    value.history[1] = ranks.rank();
    EXPECT_TRUE(throws<argument_error>([&] { x = value; }, {"the scalar 97 7 1", "the scalar 97 7 0"}));
}

TEST(spread_array, a_failure_on_one_rank_is_thrown_on_all) {
    const mpi::cluster ranks = full_cluster();
    const std::string culprit = "rank " + std::to_string(ranks.size() - 1) + ": ";
    const function<int(int)> broken(source::from_string("int broken(int x) { return x + nothing; }"),
                                    "broken");
    spread_ints x = in_uneven_pieces(ranks, std::vector{4}); // Only the last rank builds anything.
    EXPECT_TRUE(throws<build_error>([&] { x = broken(x); }, {culprit, "nothing"}));
    EXPECT_TRUE(throws<build_error>([&] { sum(broken(x)); }, {culprit, "nothing"}));
    EXPECT_EQ(x.to_vector(), std::vector{4});
}

} // namespace
} // namespace yoke::test
