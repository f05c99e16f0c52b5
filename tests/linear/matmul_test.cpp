#include "fault_layer/faults.hpp"
#include "linear/host_products.hpp"
#include "support/child_process.hpp"
#include "support/expect.hpp"
#include "support/skips.hpp"
#include "support/teams.hpp"

namespace {

using yoke::argument_error;
using yoke::array;
using yoke::axis;
using yoke::test::coordinates;
using yoke::test::has;
using yoke::test::host_array;
using yoke::test::host_product;
using yoke::test::small_numbers;
using yoke::test::teams_of_one_to_three;
using yoke::test::throws;
using yoke::test::weighted_workers;
using host = host_array<float>;

/// The same matrices, as a view of their transposes.
template <class T>
yoke::expr<T> in_columns(const host_array<T>& model, const yoke::team& workers) {
    coordinates turned = model.extents;
    std::swap(turned.back(), turned.rbegin()[1]);
    const auto stored = host_array<T>::made(turned, [&](coordinates at) {
        std::swap(at.back(), at.rbegin()[1]);
        return model[at];
    });
    return swap_axes(stored.on(workers), axis(-1), axis(-2));
}

template <class T>
void check_product(const yoke::team& workers, std::size_t rows, std::size_t depth, std::size_t columns,
                   std::mt19937& random) {
    const auto a = small_numbers<T>({rows, depth}, random);
    const auto b = small_numbers<T>({depth, columns}, random);
    const unsigned turned = random() % 4;
    const yoke::expr<T> left = turned % 2 == 0 ? yoke::expr<T>(a.on(workers)) : in_columns(a, workers);
    const yoke::expr<T> right = turned / 2 == 0 ? yoke::expr<T>(b.on(workers)) : in_columns(b, workers);
    EXPECT_TRUE(has(matmul(left, right), host_product(a, b)))
        << "depth " << depth << ", turned " << turned << ", on " << workers.size();
}

void check_tiles() {
    std::mt19937 random(1);
    for (int round = 0; round < 12; ++round) {
        const std::size_t rows = 9 + random() % 200;
        const std::size_t depth = 1 + random() % (round % 4 == 0 ? 600 : 40);
        check_product<float>(teams_of_one_to_three()[round % 3], rows, depth, 9 + random() % 140, random);
    }
    check_product<float>(weighted_workers({1}), 1200, 17, 260, random);
    check_product<std::complex<float>>(weighted_workers({1}), 37, 19, 29, random);
    if (!yoke::test::skips_type<double>())
        check_product<std::complex<double>>(weighted_workers({1}), 21, 30, 13, random);
}

TEST(matmul, random_matrices_give_the_product_of_the_host) {
    check_tiles();
    std::mt19937 random(2);
    check_product<int>(weighted_workers({1}), 20, 9, 33, random);
    if (!yoke::test::skips_type<double>()) check_product<double>(weighted_workers({1}), 50, 300, 27, random);
}

TEST(matmul, so_do_they_in_the_form_for_cards) {
    if (!yoke::test::ran_in_child({"YOKE_KERNELS=portable"})) check_tiles();
}

/// The rows of one operand repeat, as do the columns of the other, so the host multiplies small matrices.
template <class T>
void check_large_product(std::size_t rows, std::size_t columns, std::mt19937& random) {
    constexpr std::size_t depth = 43;
    const auto few_rows = small_numbers<T>({13, depth}, random);
    const auto few_columns = small_numbers<T>({depth, 11}, random);
    const auto few = host_product(few_rows, few_columns);
    const auto a = host_array<T>::made({rows, depth},
                                       [&](const coordinates& at) { return few_rows[{at[0] % 13, at[1]}]; });
    const auto b = host_array<T>::made(
        {depth, columns}, [&](const coordinates& at) { return few_columns[{at[0], at[1] % 11}]; });
    const yoke::team best = weighted_workers({1});
    for (const yoke::expr<T>& left : {yoke::expr<T>(a.on(best)), in_columns(a, best)})
        for (const yoke::expr<T>& right : {yoke::expr<T>(b.on(best)), in_columns(b, best)}) {
            const std::vector<T> found = matmul(left, right).to_vector();
            ASSERT_EQ(found.size(), rows * columns);
            for (std::size_t i = 0; i < found.size(); ++i)
                if (found[i] != few.values[i / columns % 13 * 11 + i % columns % 11])
                    FAIL() << i << " of " << rows << " rows";
        }
}

TEST(matmul, each_tile_of_a_card_reads_rows_and_columns) {
    if (weighted_workers({1})[0].properties().kind == yoke::device_kind::cpu)
        GTEST_SKIP() << "there is no GPU";
    std::mt19937 random(4);
    for (const std::size_t side : {70, 1101}) {
        check_large_product<float>(side, side + 9, random);
        check_large_product<std::complex<float>>(side, side + 9, random);
        if (yoke::test::skips_type<double>()) continue;
        check_large_product<double>(side, side + 9, random);
        check_large_product<std::complex<double>>(side, side + 9, random);
    }
    check_large_product<float>(3901, 3803, random);
}

TEST(matmul, long_sums_are_made_in_pieces) {
    std::mt19937 random(3);
    for (const std::size_t depth : {4096, 5003})
        check_product<float>(weighted_workers({1, 2}), depth % 2 == 0 ? 9 : 2, depth, 10, random);
}

TEST(matmul, batches_broadcast) {
    std::mt19937 random(4);
    const auto check = [&](const coordinates& left, const coordinates& right, const coordinates& batches) {
        const host a = small_numbers<float>(left, random);
        const host b = small_numbers<float>(right, random);
        for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 2, 4})})
            EXPECT_TRUE(has(matmul(a.on(workers), b.on(workers)), host_product(a, b, batches)));
    };
    check({5, 10, 7}, {5, 7, 11}, {5});
    check({2, 3, 10, 7}, {7, 11}, {2, 3});
    check({10, 7}, {4, 7, 11}, {4});
    check({2, 1, 10, 7}, {3, 7, 11}, {2, 3});
    check({50, 2, 3}, {50, 3, 2}, {50});
}

TEST(matmul, an_operand_with_one_axis_is_a_vector) {
    std::mt19937 random(5);
    const host a = small_numbers<float>({40, 70}, random);
    const host x = small_numbers<float>({70, 1}, random);
    const host expected{{40}, host_product(a, x).values};
    for (const yoke::team& workers : {weighted_workers({1}), weighted_workers({1, 2, 4})}) {
        const array<float> vector(workers, x.values);
        EXPECT_TRUE(has(matmul(a.on(workers), vector), expected));
        EXPECT_TRUE(has(matmul(in_columns(a, workers), vector), expected));
        EXPECT_TRUE(has(matmul(vector, transpose(a.on(workers))), expected));
        EXPECT_TRUE(has(matmul(vector, vector), host{{}, host_product(host{{1, 70}, x.values}, x).values}));
    }
    using complex = std::complex<float>;
    const array<complex> z(weighted_workers({1}), {{1, 2}, {3, -1}});
    EXPECT_EQ(matmul(z, z).at(), complex(5, -2));
    EXPECT_EQ(matmul(array<float>(z.team(), {2, 1}), z).at(), complex(5, 3));
}

TEST(matmul, empty_sums_are_zero_and_errors_name_both_shapes) {
    const yoke::team one = weighted_workers({1});
    const auto ones = [&](const yoke::array_shape& shape) { return array<float>::filled(one, shape, 1); };
    EXPECT_TRUE(has(matmul(ones({2, 0}), ones({0, 2})), host{{2, 2}, {0, 0, 0, 0}}));
    EXPECT_TRUE(has(matmul(ones({0, 3}), ones({3, 2})), host{{0, 2}, {}}));
    EXPECT_TRUE(
        throws<argument_error>([&] { return matmul(ones({2, 3}), ones({2, 3})); }, {"(2, 3) and (2, 3)"}));
    EXPECT_TRUE(throws<argument_error>([&] { return matmul(ones({2, 1, 1}), ones({3, 1, 1})); },
                                       {"(2, 1, 1) and (3, 1, 1)"}));
    EXPECT_TRUE(
        throws<argument_error>([&] { return matmul(ones(yoke::array_shape()), ones(1)); }, {"() and (1)"}));
}

TEST(matmul, an_operand_may_be_larger_than_any_device) {
    if (yoke::test::ran_with_faults()) return;
    constexpr std::size_t depth = 3000;
    constexpr std::size_t columns = 3500; // 40 MiB in all
    const yoke::team workers = weighted_workers({1, 1, 1});
    for (const yoke::worker& each : workers) each.limit_memory(28 << 20);
    const array<float> b = reshape(yoke::indices(workers, depth * columns) % 7, {depth, columns});
    std::mt19937 random(6);
    const host a = small_numbers<float>({9, depth}, random);
    const auto first_columns = host::made(
        {depth, 7}, [](const coordinates& at) { return static_cast<float>((at[0] * columns + at[1]) % 7); });
    EXPECT_TRUE(has(matmul(a.on(workers), b),
                    host_product(a, first_columns).along(1, columns, [](std::size_t c) { return c % 7; })));
}

} // namespace
