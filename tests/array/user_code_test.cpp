#include "support/expect.hpp"
#include "support/teams.hpp"

#include <yoke/ocl.hpp>

#include <array>
#include <complex>

namespace user_types {

struct trade {
    int desk;
    float value;
    friend bool operator==(const trade&, const trade&) = default;
};
YOKE_STRUCT(trade, desk, value);

struct book {
    char grade;
    trade best;
    short history[3];
    cl_float2 range;
};
YOKE_STRUCT(book, grade, best, history, range);

struct packed_vector {
    int id;
    std::array<float, 2> place;
};
YOKE_STRUCT(packed_vector, id, place);

struct misdeclared {
    int first;
    float second;
};
YOKE_STRUCT(misdeclared, second, first);

} // namespace user_types

namespace {

using user_types::book;
using user_types::trade;
using yoke::array;
using yoke::function;
using yoke::source;
using yoke::test::throws;
using yoke::test::weighted_workers;

TEST(user_function, is_called_for_each_element_with_converted_arguments) {
    const source code = source::from_string("float payoff(float s, float k, int lots, bool put) {\n"
                                            "    return lots * fmax(put ? k - s : s - k, FLOOR);\n}\n"
                                            "bool is_odd(long i) { return i & 1; }")
                            .define("FLOOR", "0.0f");
    const function<float(float, float, int, bool)> payoff(code, "payoff");
    const function<bool(std::int64_t)> is_odd(code, "is_odd");
    for (const yoke::team& workers : yoke::test::teams_of_one_to_three()) {
        const array<int> prices(workers, {90, 95, 100, 105, 110, 120, 130});
        const auto paid = payoff(prices, 100, 2, is_odd(yoke::indices(7)));
        EXPECT_EQ(array(paid).to_vector(), (std::vector<float>{0, 10, 0, 0, 20, 0, 60}));
        EXPECT_EQ(yoke::sum(paid), 90);
    }
}

TEST(user_function, its_names_and_macros_clash_with_nothing) {
    const auto times = [](int factor) {
        const source code =
            source::from_string("#define TOTAL FACTOR\ntypedef int partial;\nenum { one = 1 };\n"
                                "constant partial table[] = {TOTAL, 0};\n"
                                "partial merge(partial x) { return x * table[0] * one; }\n"
                                "static inline int reduce(int x) { return merge(x); }");
        return function<int(int)>(code.define("FACTOR", factor), "reduce");
    };
    const array<int> x(weighted_workers({1}), {1, 2, 3});
    EXPECT_EQ(yoke::sum(times(10)(x) + times(200)(x) + times(10)(x)), 6 * 220);
}

TEST(user_function, a_wrong_signature_name_or_text_is_refused_with_its_place) {
    const array<float> x(weighted_workers({1}), {1, 2});
    const source code = source::from_string("\nfloat twice(int x) { return 2 * x; }", "mine.cl");
    using yoke::build_error;
    EXPECT_TRUE(throws<build_error>([&] { yoke::sum(function<float(float)>(code, "twice")(x)); },
                                    {"yoke::function<float(float)> twice", "conflicting types"}));
    EXPECT_TRUE(throws<build_error>([&] { yoke::sum(function<float(int)>(code, "thrice")(x)); }, {"thrice"}));
    const source broken = source::from_string("\n\nint f(int x) { return y; }", "broken.cl");
    EXPECT_TRUE(throws<build_error>([&] { yoke::sum(function<int(int)>(broken, "f")(x)); }, {"broken.cl:3"}));
    EXPECT_TRUE(throws<yoke::argument_error>([&] { function<int(int)>(code, "f(1)+g"); }, {"f(1)+g"}));
    EXPECT_TRUE(throws<yoke::argument_error>(
        [&] { function<float(int)>(code.options("-cl-mad-enable"), "twice"); }, {"-cl-mad-enable"}));
}

TEST(registered_struct, is_stored_zipped_chosen_and_taken_apart) {
    for (const yoke::team& workers : yoke::test::teams_of_one_to_three()) {
        const auto i = yoke::indices(workers, 4);
        array<trade> trades = yoke::zip<trade>(i % 2, i * 0.5F);
        trades = yoke::where(yoke::field(trades, &trade::desk) == 1, trades, trade{7, -1});
        trades.set(0, {3, 4});
        EXPECT_EQ(trades.to_vector(), (std::vector<trade>{{3, 4}, {1, 0.5F}, {7, -1}, {1, 1.5F}}));
        EXPECT_EQ(yoke::sum(yoke::field(trades, &trade::value)), 5);
        EXPECT_EQ(array<trade>(workers, 5)[4], (trade{0, 0}));
    }
}

constexpr const char* book_code = R"(
    typedef struct { int desk; VALUE value; } trade;
    typedef struct { char grade; trade best; short history[3]; float2 range; } book;
    trade summary(book b) { trade t = {b.grade + b.history[2], b.best.value * b.range.y}; return t; })";

TEST(registered_struct, passes_to_and_from_a_function_that_declares_it_alike) {
    const function<trade(book)> summary(source::from_string(book_code).define("VALUE", "float"), "summary");
    const auto books = array<book>::filled(weighted_workers({1, 2, 4}), 9, {1, {2, 3}, {4, 5, 6}, {{7, 8}}});
    EXPECT_EQ(array(summary(books)).to_vector(), std::vector<trade>(9, {7, 24}));

    const function<trade(book)> unlike(source::from_string(book_code).define("VALUE", "int"), "summary");
    EXPECT_TRUE(throws<yoke::build_error>([&] { array(unlike(books)).wait(); }, {"trade.value", "float"}));

    std::string whole_range = book_code;
    whole_range.replace(whole_range.find("float2"), 6, "int2");
    const function<trade(book)> other_components(source::from_string(whole_range).define("VALUE", "float"),
                                                 "summary");
    EXPECT_TRUE(
        throws<yoke::build_error>([&] { array(other_components(books)).wait(); }, {"book.range", "float2"}));
}

TEST(registered_struct, a_layout_that_a_device_would_not_share_is_refused_with_both) {
    const yoke::team one = weighted_workers({1});
    EXPECT_TRUE(throws<yoke::argument_error>([&] { array<user_types::packed_vector>(one, 1); },
                                             {"packed_vector", "12 bytes", "16", "'place'"}));
    EXPECT_TRUE(throws<yoke::argument_error>([&] { array<user_types::misdeclared>(one, 1); }, {"'second'"}));
}

TEST(vectors, compute_component_by_component) {
    using quad = std::array<int, 4>;
    const yoke::team workers = weighted_workers({1, 1, 1});
    array<quad> v(workers, std::vector<quad>{{1, 2, 3, 4}, {5, 6, 7, 8}, {0, 0, 0, 9}});
    v += -(v * v - quad{1, 0, 0, 0}) / 1 + yoke::indices(3);
    EXPECT_EQ(v.to_vector(), (std::vector<quad>{{1, -2, -6, -12}, {-18, -29, -41, -55}, {3, 2, 2, -70}}));
    EXPECT_EQ(yoke::count(v != quad{3, 2, 2, -70}), 2U);
    EXPECT_TRUE(throws<yoke::argument_error>([&] { yoke::component(v, 4); }, {"int4", "4"}));

    const function<float(cl_float4)> norm(source::from_string("float f(float4 p) { return dot(p, p); }"),
                                          "f");
    EXPECT_EQ(yoke::sum(norm(array<cl_float4>::filled(workers, 10, {{1, 2, 3, 4}}))), 300);
}

TEST(complex_numbers, compute_as_in_the_standard_library) {
    using number = std::complex<float>;
    const std::vector<number> host{{3, 4}, {-1, 0.5F}, {1e25F, -2e25F}};
    const array<number> z(weighted_workers({1, 1, 1}), host);
    const number c(2, -1);
    const array<number> result = (yoke::conj(z) * c - 1) / z + yoke::abs(z) / yoke::real(z);
    for (std::size_t i = 0; i < host.size(); ++i) {
        const number expected =
            (std::conj(host[i]) * c - 1.0F) / host[i] + std::abs(host[i]) / host[i].real();
        EXPECT_LT(std::abs(result[i] - expected), 1e-5F) << i;
    }
}

TEST(views, slices_strides_and_reversals_of_an_expression_compose_across_parts) {
    for (const yoke::team& workers : yoke::test::teams_of_one_to_three()) {
        array<int> x = yoke::indices(workers, 1000) * 1000;
        const auto numbered = x + yoke::indices(1000) + yoke::constant(1000, 0);
        const auto view = yoke::strided(yoke::reversed(yoke::slice(numbered, 10, 990)), 7);
        std::vector<std::int64_t> expected;
        for (std::int64_t i = 989; i >= 10; i -= 7) expected.push_back(i * 1001);
        EXPECT_EQ(array(view).to_vector(), expected);
        EXPECT_EQ(yoke::argmin(view), expected.size() - 1);

        x = yoke::reversed(x);
        x = yoke::reversed(x) - x; // These read what they write, so must not work in place.
        EXPECT_EQ(yoke::count(x == 2000 * yoke::indices(1000) - 999'000), 1000U);
    }
}

TEST(views, of_nothing_are_empty_and_wrong_bounds_are_refused) {
    const array<int> x(weighted_workers({1}), {1, 2, 3});
    EXPECT_EQ(yoke::strided(yoke::reversed(array<int>()), 2).size(), 0U);
    EXPECT_EQ(yoke::strided(x, PTRDIFF_MAX).size(), 1U);
    EXPECT_TRUE(throws<yoke::argument_error>([&] { yoke::strided(x, 0); }, {"step", "0"}));
    EXPECT_TRUE(throws<yoke::argument_error>([&] { yoke::slice(x + 1, 2, 4); }, {"[2, 4)", "3"}));
}

} // namespace
