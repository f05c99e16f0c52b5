#include "support/child_process.hpp"
#include "support/expect.hpp"
#include "support/skips.hpp"
#include "support/teams.hpp"

#include <yoke/yoke.hpp>

#include <algorithm>
#include <locale>
#include <numeric>
#include <random>
#include <thread>

namespace {

using yoke::array;
using yoke::test::ran_in_child;
using yoke::test::teams_of_one_to_three;
using yoke::test::throws;
using yoke::test::weighted_workers;
using counts = std::vector<std::size_t>;

template <class T>
std::vector<T> ramp(std::size_t size) {
    std::vector<T> values(size);
    for (std::size_t i = 0; i < size; ++i) values[i] = static_cast<T>(i % 101);
    return values;
}

template <class T>
void check_statement_around_tile_edges() {
    if (yoke::test::skips_type<T>()) return;
    for (const yoke::team& workers : teams_of_one_to_three())
        for (const std::size_t size : {0, 1, 2, 15, 16, 17, 511, 512, 1025, 4095, 4096, 4097, 20'011}) {
            std::vector<T> host = ramp<T>(size);
            const array<T> x(workers, host);
            array<T> y = array<T>::filled(workers, size, 3);
            y = x * y + 1;
            for (T& value : host) value = static_cast<T>(value * T(3) + 1);
            ASSERT_EQ(y.to_vector(), host) << size << " elements on " << workers.size();
        }
}

TEST(array, a_statement_reaches_every_element_of_every_type) {
    check_statement_around_tile_edges<std::int8_t>();
    check_statement_around_tile_edges<std::uint8_t>();
    check_statement_around_tile_edges<std::int16_t>();
    check_statement_around_tile_edges<std::uint16_t>();
    check_statement_around_tile_edges<std::int32_t>();
    check_statement_around_tile_edges<std::uint32_t>();
    check_statement_around_tile_edges<std::int64_t>();
    check_statement_around_tile_edges<std::uint64_t>();
    check_statement_around_tile_edges<float>();
    check_statement_around_tile_edges<double>();
}

TEST(array, truth_values_can_be_stored) {
    const array<int> x(weighted_workers({1, 1}), {0, 256, -1});
    const array<bool> mask = x;
    EXPECT_EQ(mask.to_vector(), (std::vector{false, true, true}));
    EXPECT_TRUE(mask[1]);
}

TEST(array, weights_fix_the_shares_whatever_the_size) {
    EXPECT_EQ(array<int>(weighted_workers({1, 2, 1}), 4).shares(), (counts{1, 2, 1}));
    EXPECT_EQ(array<char>(weighted_workers({1, 0, 3}), 4000).shares(), (counts{1000, 0, 3000}));
}

TEST(array, with_no_team_named_it_lives_on_the_current_one) {
    const yoke::team pair = weighted_workers({1, 1});
    const yoke::scoped_team use(pair);
    EXPECT_EQ(array<int>::filled(1000, 1).shares(), (counts{500, 500}));
    EXPECT_EQ(array<int>(3).to_vector(), (std::vector{0, 0, 0}));
    EXPECT_EQ(array<int>({4, 5}).team(), pair);
    EXPECT_EQ(array<int>(std::vector{4, 5}).team(), pair);
}

TEST(array, a_copy_is_independent_whichever_way_either_is_changed) {
    const std::vector original{1, 2, 3, 4};
    const array<int> kept(weighted_workers({1, 1}), original);
    array<int> computed = kept;
    array<int> filled = kept;
    array<int> set = kept;
    array<int> patched = kept;
    computed += 1;
    filled = 9;
    set.set(3, 0);
    patched.assign(1, kept.slice(2, 4));
    EXPECT_EQ(kept.to_vector(), original);
    EXPECT_EQ(computed.to_vector(), (std::vector{2, 3, 4, 5}));
    EXPECT_EQ(filled.to_vector(), (std::vector{9, 9, 9, 9}));
    EXPECT_EQ(set.to_vector(), (std::vector{1, 2, 3, 0}));
    EXPECT_EQ(patched.to_vector(), (std::vector{1, 3, 4, 4}));
}

TEST(array, host_memory_may_change_as_soon_as_a_call_returns) {
    std::vector<int> host(1 << 20, 1);
    array<int> x(weighted_workers({1, 1}), host);
    std::ranges::fill(host, 2);
    x.copy_from(std::span(host).first(1 << 19), 1 << 18);
    std::ranges::fill(host, 3);
    x.copy_to(host);
    EXPECT_EQ(std::accumulate(host.begin(), host.end(), 0), (1 << 20) + (1 << 19));
}

TEST(array, an_element_read_waits_for_queued_work) {
    array<int> x = array<int>::filled(weighted_workers({1, 1, 1}), 30'000, 0);
    for (int round = 0; round < 50; ++round) x += 1;
    EXPECT_EQ(x[29'999], 50);
    EXPECT_EQ(x[0], 50);
}

TEST(array, random_slices_of_one_array_combine_as_on_the_host) {
    std::mt19937 random(1);
    for (const yoke::team& workers : teams_of_one_to_three()) {
        std::vector<int> host = ramp<int>(300);
        array<int> x(workers, host);
        for (int round = 0; round < 40; ++round) {
            const std::size_t size = random() % 300;
            const auto somewhere = [&] { return random() % (301 - size); };
            const std::size_t a = somewhere();
            const std::size_t b = somewhere();
            const std::size_t to = somewhere();
            x.assign(to, x.slice(a, a + size) ^ x.slice(b, b + size));
            const std::vector<int> before = host;
            for (std::size_t i = 0; i < size; ++i) host[to + i] = before[a + i] ^ before[b + i];
            ASSERT_EQ(x.to_vector(), host) << size << " from " << a << " and " << b << " to " << to;
        }
    }
}

TEST(array, assignment_takes_the_size_of_the_expression) {
    array<int> x(weighted_workers({1, 1}), {1, 2, 4, 8, 16});
    x = x.slice(1, 5) ^ x.slice(0, 4);
    EXPECT_EQ(x.to_vector(), (std::vector{3, 6, 12, 24}));
    x = x.slice(2, 2);
    EXPECT_TRUE(x.empty());
}

TEST(array, operands_may_be_split_in_different_ways) {
    const std::vector<int> host = ramp<int>(1000);
    const array<int> x(weighted_workers({1, 0, 5}), host);
    array<int> y = array<int>::filled(weighted_workers({7, 2, 1}), 1000, -1);
    y = y ^ x;
    const std::vector<int> got = y.to_vector();
    EXPECT_TRUE(std::ranges::equal(got, host, [](int a, int b) { return a == ~b; }));
    EXPECT_EQ(y.shares(), (counts{700, 200, 100}));
}

TEST(array, moves_to_another_team) {
    const std::vector<short> host = ramp<short>(1001);
    const array<short> x(weighted_workers({1, 1}), host);
    const array<short> spread = x.to(weighted_workers({1, 5, 5}));
    EXPECT_EQ(spread.shares(), (counts{91, 455, 455}));
    EXPECT_EQ(spread.to(yoke::team::all()[2]).to_vector(), host);
    EXPECT_TRUE(array<short>().to(x.team()).empty());
}

TEST(array, moves_between_platforms) {
    const char* vendors = std::getenv("YOKE_TEST_INTEL_ICD");
    if (vendors == nullptr) GTEST_SKIP() << "needs a second platform: set YOKE_TEST_INTEL_ICD";
    if (ran_in_child({std::string("OCL_ICD_VENDORS=") + vendors, "POCL_DEVICES=pthread"})) return;
    const yoke::team both = yoke::team::matching("cpu+aliases").with_weights({1, 1});
    const array<int> x(both, {1, 2, 4, 8, 16, 32});
    EXPECT_EQ(array<int>(x.slice(3, 6) - x.slice(0, 3)).to_vector(), (std::vector{7, 14, 28}));
}

TEST(array, an_index_out_of_range_is_refused_with_the_size) {
    array<int> x(weighted_workers({1}), {1, 2, 3});
    std::vector<int> two(2);
    using yoke::argument_error;
    EXPECT_TRUE(throws<argument_error>([&] { x[3]; }, {"index 3", "3 elements"}));
    EXPECT_TRUE(throws<argument_error>([&] { x.set(SIZE_MAX, 0); }, {"3 elements"}));
    EXPECT_TRUE(throws<argument_error>([&] { x.copy_to(two, 2); }, {"2 elements", "index 2"}));
    EXPECT_TRUE(throws<argument_error>([&] { x.assign(1, x); }, {"index 1", "3 elements"}));
    EXPECT_TRUE(throws<argument_error>([&] { x.slice(2, 4); }, {"[2, 4)", "3 elements"}));
    EXPECT_TRUE(throws<argument_error>([&] { x.slice(2, 1); }, {"[2, 1)"}));
    EXPECT_TRUE(throws<argument_error>([&] { array<int>()[0]; }, {"0 elements"}));
    EXPECT_EQ(x.to_vector(), (std::vector{1, 2, 3}));
}

TEST(array, an_absurd_size_is_refused_at_once) {
    EXPECT_TRUE(throws<yoke::out_of_memory>([] { array<int>(std::size_t{1} << 50); }, {"cannot allocate"}));
    EXPECT_TRUE(throws<yoke::argument_error>([] { array<int>(SIZE_MAX); }));
}

TEST(array, one_that_was_never_given_elements_needs_no_device) {
    if (ran_in_child({"YOKE_DEVICES=no such device"})) return;
    array<float> x;
    x = 2 * x + 1;
    x = 5;
    x.wait();
    EXPECT_TRUE(x.to_vector().empty());
    EXPECT_EQ(yoke::sum(x), 0);
}

TEST(array, threads_may_read_one_array_and_write_their_own) {
    const array<int> step = array<int>::filled(weighted_workers({1, 1}), 100, 1);
    std::vector<std::vector<int>> results(8);
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (int t = 0; t < 8; ++t)
        threads.emplace_back([&, t] {
            array<int> mine = step;
            for (int round = 0; round < 200; ++round) mine = step * t + mine;
            results[t] = mine.to_vector();
        });
    threads.clear();
    for (int t = 0; t < 8; ++t) EXPECT_EQ(results[t], std::vector<int>(100, 1 + 200 * t));
}

TEST(array, a_locale_with_a_decimal_comma_changes_nothing) {
    if (ran_in_child({"YOKE_CACHE=off"})) return;
    struct continental : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
        char do_thousands_sep() const override { return '.'; }
        std::string do_grouping() const override { return "\3"; }
    };
    std::locale::global(std::locale(std::locale::classic(), new continental));
    const array<float> x{2};
    EXPECT_EQ(array<float>(x * 1.5F + 1234).to_vector(), std::vector<float>{1237});
}

array<int> global_array;

TEST(array, one_in_a_global_with_work_queued_lets_the_process_exit_cleanly) {
    if (ran_in_child()) return;
    global_array = array<int>::filled(weighted_workers({1, 1}), 1 << 22, 0);
    for (int round = 0; round < 100; ++round) global_array += 1;
    EXPECT_EQ(global_array.size(), 1U << 22); // The parent checks the exit status.
}

TEST(array, one_beyond_four_gibibytes_is_indexed_in_64_bits) {
    if (std::getenv("YOKE_TEST_LARGE") == nullptr) GTEST_SKIP() << "needs 4 GiB: set YOKE_TEST_LARGE";
    constexpr std::size_t size = (std::size_t{1} << 32) + 3;
    const array<std::uint8_t> x = yoke::indices(size) >> 29;
    EXPECT_EQ(x[size - 4], 7);
    EXPECT_EQ(x[size - 1], 8);
}

} // namespace
