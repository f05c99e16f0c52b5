#include "array/host_array.hpp"
#include "fault_layer/faults.hpp"
#include "support/child_process.hpp"
#include "support/expect.hpp"
#include "support/teams.hpp"

#include <cmath>
#include <complex>

namespace {

using yoke::argument_error;
using yoke::array;
using yoke::axis;
using yoke::test::coordinates;
using yoke::test::has;
using yoke::test::host_array;
using yoke::test::teams_of_one_to_three;
using yoke::test::throws;
using yoke::test::weighted_workers;
using host = host_array<int>;
using wide_host = host_array<std::int64_t>;

host random_elements(const coordinates& extents, std::mt19937& random) {
    return host::made(extents,
                      [&](const coordinates& /*at*/) { return static_cast<int>(random() % 41) - 20; });
}

/// Up to three axes, of which one may be long enough for several passes.
coordinates random_extents(std::mt19937& random) {
    coordinates extents(1 + random() % 3);
    for (std::size_t& each : extents) each = 1 + random() % 7;
    extents[random() % extents.size()] = 1 + random() % (random() % 3 == 0 ? 1500 : 70);
    return extents;
}

template <class T>
std::vector<T> line_at(const host_array<T>& of, coordinates at, std::size_t k) {
    std::vector<T> line;
    for (at[k] = 0; at[k] < of.extents[k]; ++at[k]) line.push_back(of[at]);
    return line;
}

/// `answer(line)` for each line along axis `k`, which keeps an extent of 1.
template <class Result, class T, class Answer>
host_array<Result> for_each_line(const host_array<T>& of, std::size_t k, const Answer& answer) {
    coordinates extents = of.extents;
    extents[k] = 1;
    return host_array<Result>::made(extents,
                                    [&](const coordinates& at) { return answer(line_at(of, at, k)); });
}

/// Each line along axis `k` becomes `change(line)`.
template <class Result, class Change>
host_array<Result> with_each_line(const host& of, std::size_t k, const Change& change) {
    const auto lines = for_each_line<std::vector<Result>>(of, k, change);
    return host_array<Result>::made(of.extents, [&](const coordinates& at) { return lines[at][at[k]]; });
}

template <class T>
std::int64_t total_of(const std::vector<T>& line) {
    return std::accumulate(line.begin(), line.end(), std::int64_t{0});
}

/// `check(array, model, k)` for random shapes, axes and teams.
template <class Check>
void for_random_lines(unsigned seeds, const Check& check) {
    for (unsigned seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed) {
        std::mt19937 random(seed);
        const host model = random_elements(random_extents(random), random);
        const std::size_t k = random() % model.extents.size();
        SCOPED_TRACE("seed " + std::to_string(seed) + ", axis " + std::to_string(k) + " of " +
                     yoke::array_shape(model.extents).text());
        check(model.on(teams_of_one_to_three()[seed % 3]), model, k);
    }
}

void check_random_sums() {
    for_random_lines(150, [](const array<int>& a, const host& model, std::size_t k) {
        EXPECT_TRUE(
            has(sum(a, axis(k), yoke::keep_axes), for_each_line<std::int64_t>(model, k, total_of<int>)));
    });
    std::mt19937 random(1); // Shapes with whole vectors, wide rows, and more than a cache holds.
    for (const coordinates& extents :
         {coordinates{3, 2500, 4}, {2, 5000, 7}, {300, 1000}, {1100, 516}, {70'000, 1}}) {
        const host model = random_elements(extents, random);
        for (std::size_t k = 0; k < extents.size(); ++k)
            EXPECT_TRUE(has(sum(model.on(weighted_workers({1})), axis(k), yoke::keep_axes),
                            for_each_line<std::int64_t>(model, k, total_of<int>)))
                << yoke::array_shape(extents).text() << ", axis " << k;
    }
}

TEST(axis, sums_match_the_host) {
    check_random_sums();
}

TEST(axis, sums_match_the_host_in_the_form_for_cards) {
    if (yoke::test::ran_in_child({"YOKE_KERNELS=portable"})) return;
    check_random_sums();
}

TEST(axis, a_large_card_sums_a_middling_matrix_in_one_launch) {
    if (yoke::test::ran_with_faults({"YOKE_KERNELS=portable"})) return;
    namespace faults = yoke::test::faults;
    faults::set_info(nullptr, CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{132});
    std::mt19937 random(2); // Odd rows, whole vectors, and several slabs.
    for (const coordinates& extents : {coordinates{1, 3001, 3001}, {1, 1203, 1100}, {3, 1001, 403}}) {
        const std::size_t rows = extents[1];
        const std::size_t columns = extents[2];
        host_array<float> model{extents, std::vector<float>(extents[0] * rows * columns)};
        host_array<float> of_columns{{extents[0], columns}, std::vector<float>(extents[0] * columns)};
        host_array<float> of_rows{{extents[0], rows}, std::vector<float>(extents[0] * rows)};
        for (std::size_t i = 0; i < model.values.size(); ++i) {
            model.values[i] = static_cast<float>(random() % 41);
            of_columns.values[i / (rows * columns) * columns + i % columns] += model.values[i];
            of_rows.values[i / columns] += model.values[i];
        }
        const array<float> a = model.on(weighted_workers({1}));
        const std::size_t before = faults::calls("clEnqueueNDRangeKernel");
        const array<float> down = sum(a, axis(1));
        const array<float> across = sum(a, axis(2));
        EXPECT_EQ(faults::calls("clEnqueueNDRangeKernel") - before, 2U) << rows;
        EXPECT_TRUE(has(down, of_columns)) << rows;
        EXPECT_TRUE(has(across, of_rows)) << rows;
    }
}

TEST(axis, the_first_of_the_least_elements_is_found) {
    for_random_lines(9, [](const array<int>& a, const host& model, std::size_t k) {
        EXPECT_TRUE(has(argmin(a, axis(k), yoke::keep_axes),
                        for_each_line<std::int64_t>(model, k, [](const auto& line) {
                            return std::ranges::min_element(line) - line.begin();
                        })));
    });
}

TEST(axis, scans_match_the_host) {
    for_random_lines(12, [](const array<int>& a, const host& model, std::size_t k) {
        EXPECT_TRUE(
            has(exclusive_scan(a, axis(k), 5), with_each_line<int>(model, k, [](std::vector<int> line) {
                    std::exclusive_scan(line.begin(), line.end(), line.begin(), 5);
                    return line;
                })));
    });
    const array<int> a = host{{2, 3}, {1, 5, 2, 4, 3, 6}}.on(weighted_workers({1, 1}));
    EXPECT_TRUE(has(inclusive_scan(a, axis(-1), [](const auto& x, const auto& y) { return yoke::max(x, y); }),
                    host{{2, 3}, {1, 5, 5, 4, 4, 6}}));
}

TEST(axis, sorts_are_stable_and_match_the_host) {
    for_random_lines(9, [](array<int> a, const host& model, std::size_t k) {
        EXPECT_TRUE(has(argsort(a, axis(k), yoke::descending),
                        with_each_line<std::int64_t>(model, k, [](const std::vector<int>& line) {
                            std::vector<std::int64_t> order(line.size());
                            std::iota(order.begin(), order.end(), 0);
                            std::ranges::stable_sort(order, std::greater(),
                                                     [&](std::int64_t i) { return line[i]; });
                            return order;
                        })));
        sort(a, axis(k));
        EXPECT_TRUE(has(a, with_each_line<int>(model, k, [](std::vector<int> line) {
                            std::ranges::sort(line);
                            return line;
                        })));
    });
}

TEST(axis, several_axes_are_reduced_at_once_and_dropped) {
    const host model = host::counting({3, 4, 2, 5});
    const array<int> a = model.on(weighted_workers({2, 1}));
    wide_host expected = for_each_line<std::int64_t>(model, 0, total_of<int>);
    for (const std::size_t k : {2, 3})
        expected = for_each_line<std::int64_t>(expected, k, total_of<std::int64_t>);
    EXPECT_TRUE(has(sum(a, {axis(-1), axis(0), axis(2)}), wide_host{{4}, expected.values}));
    EXPECT_TRUE(has(sum(transpose(a), {axis(0), axis(1), axis(3)}), wide_host{{4}, expected.values}));
    EXPECT_TRUE(has(sum(a, {axis(0), axis(1), axis(2), axis(3)}), wide_host{{}, {119 * 60}}));
}

TEST(axis, each_reduction_has_its_own_meaning) {
    const array<int> a = host{{2, 3}, {1, 0, -2, 4, 3, 6}}.on(weighted_workers({1}));
    EXPECT_TRUE(has(product(a, axis(0)), wide_host{{3}, {4, 0, -12}}));
    EXPECT_TRUE(has(max(a, axis(1)), host{{2}, {1, 6}}));
    EXPECT_TRUE(has(all(a, axis(1)), host_array<bool>{{2}, {false, true}}));
    EXPECT_TRUE(has(any(a > 3, axis(0)), host_array<bool>{{3}, {true, false, true}}));
    array<float> x = a;
    EXPECT_TRUE(has(variance(x, axis(0), 1), host_array<float>{{3}, {4.5, 4.5, 32}}));
    x = x - yoke::mean(x, yoke::axis(0));
    EXPECT_TRUE(has(x, host_array<float>{{2, 3}, {-1.5, -1.5, -4, 1.5, 1.5, 4}}));
    using complex = std::complex<float>;
    const host_array<complex> z{{2, 1}, {{1, 2}, {3, -6}}};
    EXPECT_TRUE(has(mean(z.on(a.team()), axis(0)), host_array<complex>{{1}, {{2, -2}}}));
}

TEST(axis, extremes_pass_over_nans) {
    const float nan = std::nanf("");
    const array<float> a =
        host_array<float>{{3, 3}, {nan, 2, 1, nan, nan, nan, -0.0F, 0, nan}}.on(weighted_workers({1, 1}));
    const std::vector<float> greatest = max(a, axis(1)).to_vector();
    EXPECT_TRUE(greatest[0] == 2 && std::isnan(greatest[1]) && greatest[2] == 0);
    EXPECT_TRUE(has(argmax(a, axis(1)), wide_host{{3}, {1, 0, 0}}));
}

TEST(axis, long_floating_sums_keep_their_digits) {
    constexpr std::size_t length = 3'000'000;
    const array<float> tall = array<float>::filled(weighted_workers({1, 2}), {length, 2}, 0.1F);
    for (const float each : sum(tall, axis(0)).to_vector())
        EXPECT_NEAR(each, length * double{0.1F}, 1e-6 * each);
    for (const float each : sum(reshape(tall, {2, length}), axis(1)).to_vector())
        EXPECT_NEAR(each, length * double{0.1F}, 1e-6 * each);
}

TEST(axis, empty_lines_have_a_sum_but_no_extreme) {
    array<int> none = array<int>::filled(weighted_workers({1, 1}), {2, 0}, 1);
    EXPECT_TRUE(has(sum(none, axis(1)), wide_host{{2}, {0, 0}}));
    EXPECT_TRUE(has(min(none, axis(0)), host{{0}, {}}));
    EXPECT_TRUE(has(inclusive_scan(none, axis(0)), host{{2, 0}, {}}));
    EXPECT_TRUE(has(argsort(none, axis(1)), wide_host{{2, 0}, {}}));
    sort(none, axis(0));
    EXPECT_TRUE(has(none, host{{2, 0}, {}}));
    EXPECT_TRUE(throws<argument_error>([&] { return min(none, axis(1)); }, {"(2, 0)"}));
    EXPECT_TRUE(throws<argument_error>([&] { return mean(none, axis(1)); }, {"(2, 0)"}));
    EXPECT_TRUE(throws<argument_error>([&] { return sum(none, axis(2)); }, {"(2, 0)", "axis 2"}));
    EXPECT_TRUE(throws<argument_error>([&] { return sum(none, {axis(1), axis(-1)}); }, {"twice"}));
}

} // namespace
