#include "fault_layer/faults.hpp"
#include "linear/host_products.hpp"
#include "support/child_process.hpp"
#include "support/expect.hpp"
#include "support/teams.hpp"

namespace {

using yoke::argument_error;
using yoke::array;
using yoke::csr_matrix;
using yoke::test::has;
using yoke::test::host_array;
using yoke::test::teams_of_one_to_three;
using yoke::test::throws;
using yoke::test::weighted_workers;
namespace faults = yoke::test::faults;

template <class T>
struct triples {
    std::size_t height;
    std::size_t width;
    std::vector<int> rows = {};
    std::vector<std::size_t> columns = {};
    std::vector<T> values = {};

    void add(std::size_t row, std::size_t column, T value) {
        rows.push_back(static_cast<int>(row));
        columns.push_back(column);
        values.push_back(value);
    }

    csr_matrix<T> on(const yoke::team& workers) const {
        return csr_matrix<T>::from_triples(workers, height, width, rows, columns, values);
    }

    host_array<T> times(const host_array<T>& x) const {
        const std::size_t count = x.values.size() / width;
        host_array<T> y{x.extents, std::vector<T>(height * count)};
        y.extents[0] = height;
        for (std::size_t i = 0; i < values.size(); ++i)
            for (std::size_t k = 0; k < count; ++k)
                y.values[rows[i] * count + k] += values[i] * x.values[columns[i] * count + k];
        return y;
    }
};

/// Rows of 0 to some thousands of entries, in no order and with repeats, and then many empty ones.
template <class T>
triples<T> uneven_rows(std::mt19937& random) {
    triples<T> all{1500, 1 + random() % 300};
    for (int round = 0; round < 150; ++round) {
        const std::size_t row = random() % 300;
        for (std::size_t left = round == 0 ? 9000 : (random() % 1500) >> random() % 12; left > 0; --left) {
            const std::size_t column = random() % all.width;
            all.add(row, column, yoke::test::small_number<T>(random));
        }
    }
    return all;
}

template <class T>
void check_sparse_products() {
    std::mt19937 random(7);
    for (const yoke::team& workers : teams_of_one_to_three()) {
        const triples<T> model = uneven_rows<T>(random);
        const csr_matrix<T> matrix = model.on(workers);
        for (const yoke::test::coordinates& extents :
             {yoke::test::coordinates{model.width}, {model.width, 3}, {model.width, 17}, {model.width, 1}}) {
            const auto x = yoke::test::small_numbers<T>(extents, random);
            EXPECT_TRUE(has(matmul(matrix, x.on(workers)), model.times(x))) << "on " << workers.size();
        }
    }
}

TEST(sparse, rows_of_any_lengths_give_the_product_of_the_host) {
    check_sparse_products<float>();
    check_sparse_products<std::complex<float>>();
}

TEST(sparse, so_do_they_in_the_form_for_cards) {
    if (!yoke::test::ran_in_child({"YOKE_KERNELS=portable"})) check_sparse_products<float>();
}

TEST(sparse, and_where_the_last_piece_of_a_row_finishes_it) {
    if (!yoke::test::ran_in_child({"YOKE_KERNELS=gpu"})) check_sparse_products<float>();
}

TEST(sparse, workers_share_the_entries_and_not_the_rows) {
    triples<float> model{100, 50};
    for (std::size_t row = 0; row < 100; ++row)
        for (std::size_t column = 0; column < (row < 10 ? 45U : 5U); ++column) model.add(row, column, 1);
    EXPECT_EQ(model.on(weighted_workers({1, 1})).shares(), (std::vector<std::size_t>{450, 450}));
}

TEST(sparse, a_banded_matrix_fetches_only_halos) {
    if (yoke::test::ran_with_faults()) return;
    constexpr std::size_t size = 30'000;
    triples<float> model{size, size};
    for (std::size_t row = 0; row < size; ++row)
        for (const std::size_t column : {std::max<std::size_t>(row, 10) - 10, std::min(row + 10, size - 1)})
            model.add(row, column, 1);
    const csr_matrix<float> matrix = model.on(weighted_workers({1, 2, 3}));
    const auto x = host_array<float>::counting({size});
    const array<float> once = matmul(matrix, x.on(matrix.team()));
    once.wait();
    const std::size_t before = faults::usage_of().bytes_read;
    const array<float> twice = matmul(matrix, once);
    twice.wait();
    EXPECT_EQ(faults::usage_of().bytes_read - before, sizeof(float) * 4 * 10);
    EXPECT_TRUE(has(twice, model.times(model.times(x))));
}

TEST(sparse, what_passes_one_allocation_is_done_in_pieces) {
    if (yoke::test::ran_with_faults()) return;
    faults::limit_allocation(nullptr, 2 << 20);
    triples<float> model{150'000, 20};
    for (std::size_t i = 0; i < 600'000; ++i) model.add(i / 4, i % 19, static_cast<float>(i % 3));
    const auto x = host_array<float>::counting({20, 5});
    const yoke::team one = weighted_workers({1});
    EXPECT_TRUE(has(matmul(model.on(one), x.on(one)), model.times(x)));
}

TEST(sparse, bad_indices_are_refused_when_it_is_made) {
    const yoke::team one = weighted_workers({1});
    const auto refuses = [&](const std::vector<int>& starts, const std::vector<int>& columns,
                             std::string_view words) {
        return throws<argument_error>([&] { return csr_matrix<float>(one, 2, 3, starts, columns, {1, 2}); },
                                      {words});
    };
    EXPECT_TRUE(refuses({0, 1, 2}, {0, 3}, "entry 1 of a sparse matrix has the column index 3"));
    EXPECT_TRUE(refuses({0, 1, 2}, {-1, 0}, "column index -1"));
    EXPECT_TRUE(refuses({0, 1, 2}, {0}, "2 values, but 1 column"));
    EXPECT_TRUE(refuses({0, 2}, {0, 1}, "needs 3 row starts"));
    EXPECT_TRUE(refuses({1, 2, 3}, {0, 1}, "from 1 to 3"));
    EXPECT_TRUE(refuses({0, 5, 2}, {0, 1}, "row 1"));
    EXPECT_TRUE(throws<argument_error>(
        [&] { return csr_matrix<float>::from_triples(one, 2, 3, {2}, {0}, {1}); }, {"row index 2"}));

    const csr_matrix<float> good(one, 2, 3, array<int>(one, {0, 1, 2}), {2, 0}, {5, 7});
    EXPECT_TRUE(has(matmul(good, yoke::indices(3) + 1), host_array<float>{{2}, {15, 7}}));
    EXPECT_TRUE(
        throws<argument_error>([&] { return matmul(good, array<float>(one, 2)); }, {"(2, 3) and (2)"}));
    EXPECT_TRUE(
        has(matmul(triples<float>{2, 1}.on(one), array<float>(one, 1)), host_array<float>{{2}, {0, 0}}));
}

} // namespace
