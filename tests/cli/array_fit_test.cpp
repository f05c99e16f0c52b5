/// How arrays of one type or layout reach pointers of another.
#include "cli/run/array_fit.hpp"

#include "cli/command_fixture.hpp"
#include "cli/files/input_file.hpp"
#include "yoke/base/error.hpp"

#include <cmath>
#include <cstdint>
#include <numeric>

namespace yoke::test {
namespace {

parameter pointer_with(element_type element, std::vector<element_member> members) {
    return {.name = "p",
            .kind = parameter_kind::global_pointer,
            .element = element,
            .members = std::move(members)};
}

parameter pointer_to_components(scalar_type scalar, std::size_t components = 1) {
    return pointer_with({scalar, size_of(scalar) * (components == 3 ? 4 : components)},
                        {{"", 0, scalar, components}});
}

/// What the kernel gets of a file.
template <class T>
std::vector<T> kernel_gets(const std::string& file, const parameter& target, cli::fit_request request = {}) {
    const scratch_folder folder;
    cli::npy_array array = cli::read_input(folder.write("a.npy", file)).array;
    const cli::array_fit fit = cli::fit_of(array, target, request);
    if (fit.to_kernel) array.bytes = fit.to_kernel->apply({array.bytes.data(), array.bytes.size()}, 0);
    return values_in<T>({array.bytes.data(), array.bytes.size()});
}

testing::AssertionResult does_not_fit(const std::string& file, const parameter& target,
                                      cli::fit_request request,
                                      std::initializer_list<std::string_view> words) {
    return throws<argument_error>([&] { kernel_gets<char>(file, target, request); }, words);
}

template <class T>
std::vector<T> counted(std::size_t count) {
    std::vector<T> values(count);
    std::iota(values.begin(), values.end(), T{0});
    return values;
}

/// What the kernel `turn` adds to y, for an x that counts from 0 in threes.
std::vector<float> turned(int vectors, float times_start = 0) {
    std::vector<float> y(3 * vectors);
    for (int i = 0; i < 3 * vectors; ++i) {
        const int reversed = i - i % 3 + 2 - i % 3;
        y[i] =
            times_start * static_cast<float>(i) + static_cast<float>(reversed + (i >= 3 ? 100 * (i - 3) : 0));
    }
    return y;
}

TEST(array_fit, a_vector_of_three_goes_by_the_last_axis_and_a_doubtful_shape_is_refused) {
    const parameter short3 = pointer_to_components(scalar_type::i16, 3);
    const auto file = [](const char* shape, std::size_t count) {
        return npy_bytes("<i2", shape, counted<short>(count));
    };
    EXPECT_EQ(kernel_gets<short>(file("(1, 2, 3)", 6), short3), (std::vector<short>{0, 1, 2, 0, 3, 4, 5, 0}));
    EXPECT_EQ(kernel_gets<short>(file("(3, 4)", 12), short3), counted<short>(12));
    EXPECT_EQ(kernel_gets<short>(file("(8,)", 8), short3), counted<short>(8));
    EXPECT_EQ(kernel_gets<short>(file("(24,)", 24), short3, {.work_items = 6}), counted<short>(24));
    EXPECT_TRUE(does_not_fit(file("(24,)", 24), short3, {.work_items = 8}, {"(24,)", "last axis of 3 or 4"}));
    EXPECT_TRUE(does_not_fit(file("(3, 5)", 15), short3, {}, {"(3, 5)"}));

    const parameter padded = pointer_with({scalar_type::i16, 16},
                                          {{"at", 0, scalar_type::i16, 3}, {"mass", 8, scalar_type::i16, 1}});
    EXPECT_EQ(kernel_gets<short>(file("(1, 4)", 4), padded), (std::vector<short>{0, 1, 2, 0, 3, 0, 0, 0}));
}

TEST(array_fit, conversion_keeps_every_value_that_fits_and_refuses_any_other) {
    using enum scalar_type;
    const cli::fit_request convert{.converts = true};
    const auto longs = [](const std::vector<std::int64_t>& values) {
        return npy_bytes("<i8", "(2,)", values);
    };
    const auto doubles = [](const std::vector<double>& values) { return npy_bytes("<f8", "(2,)", values); };
    EXPECT_EQ(kernel_gets<int>(longs({INT32_MIN, INT32_MAX}), pointer_to_components(i32), convert),
              (std::vector{INT32_MIN, INT32_MAX}));
    EXPECT_EQ(kernel_gets<std::uint8_t>(longs({0, 255}), pointer_to_components(u8), convert),
              (std::vector<std::uint8_t>{0, 255}));
    EXPECT_EQ(kernel_gets<std::uint64_t>(longs({1, INT64_MAX}), pointer_to_components(u64), convert),
              (std::vector<std::uint64_t>{1, INT64_MAX}));
    EXPECT_EQ(kernel_gets<float>(doubles({0.1, -HUGE_VAL}), pointer_to_components(f32), convert),
              (std::vector{0.1F, -HUGE_VALF}));
    EXPECT_EQ(kernel_gets<std::uint16_t>(doubles({0.1, -2}), pointer_to_components(f16), convert),
              (std::vector<std::uint16_t>{0x2e66, 0xc000}));
    EXPECT_EQ(kernel_gets<float>(fixture("f2.npy"), pointer_to_components(f32, 4), convert),
              counted<float>(24));
    EXPECT_EQ(kernel_gets<float>(fixture("c16.npy"), pointer_to_components(f32, 2), convert),
              values_in<float>(fixture("c8.npy").substr(128)));

    EXPECT_TRUE(does_not_fit(longs({0, 2147483648}), pointer_to_components(i32), convert,
                             {"element 1", "2147483648", "int"}));
    EXPECT_TRUE(
        does_not_fit(longs({-1, 0}), pointer_to_components(u64), convert, {"element 0", "-1", "ulong"}));
    EXPECT_TRUE(does_not_fit(doubles({2, 2.5}), pointer_to_components(i32), convert, {"2.5"}));
    EXPECT_TRUE(does_not_fit(doubles({NAN, 0}), pointer_to_components(i32), convert, {"nan"}));
    EXPECT_TRUE(
        does_not_fit(doubles({0, 0x1p63}), pointer_to_components(i64), convert, {"element 1", "long"}));
    EXPECT_TRUE(does_not_fit(doubles({1e39, 0}), pointer_to_components(f32), convert, {"1e+39", "float"}));
    EXPECT_TRUE(does_not_fit(doubles({65520, 0}), pointer_to_components(f16), convert, {"65520", "half"}));
    EXPECT_TRUE(does_not_fit(fixture("c8.npy"), pointer_to_components(i32), convert, {"complex"}));
}

TEST(array_fit, records_of_another_layout_are_refused_naming_the_member) {
    using enum scalar_type;
    const parameter target =
        pointer_with({opaque, 12}, {{"k", 0, u8, 1}, {"x", 4, f32, 1}, {"y", 8, f32, 1}});
    const auto refuses = [&](const char* fields, std::initializer_list<std::string_view> words,
                             cli::fit_request request = {}) {
        return does_not_fit(npy_bytes(fields, "(0,)", ""), target, request, words);
    };
    EXPECT_TRUE(refuses("[('k', '|u1'), ('x', '<f4'), ('y', '<f4')]",
                        {"'x' (float at byte 4)", "at byte 1", "--convert p"}));
    EXPECT_TRUE(
        refuses("[('k', '|u1'), ('', '|V3'), ('a', '<f4'), ('b', '<i4')]", {"'y'", "'b' (int at byte 8)"}));
    EXPECT_TRUE(refuses("[('k', '|u1'), ('', '|V3'), ('y', '<f4'), ('x', '<f4')]",
                        {"'x' (float at byte 4)", "at byte 8"}));
    EXPECT_TRUE(
        refuses("[('k', '|u1'), ('', '|V3'), ('x', '<f4'), ('', '|V4')]", {"'y'", "no field at byte 8"}));
    EXPECT_TRUE(refuses("[('k', '|b1'), ('', '|V3'), ('xy', '<f4', (2,)), ('', '|V4')]", {"12 bytes", "16"}));
    EXPECT_TRUE(refuses("[('k', '|u1'), ('x', '<f4')]", {"2 numbers", "3"}, {.converts = true}));
    EXPECT_TRUE(
        refuses("[('k', '|u1'), ('y', '<f4'), ('z', '<f4')]", {"'y'", "another place"}, {.converts = true}));
}

TEST(array_fit, records_of_one_type_go_to_vectors_and_scalars_but_bytes_only_to_structs) {
    using enum scalar_type;
    const std::string points =
        npy_bytes("[('x', '<f4'), ('y', '<f4'), ('z', '<f4')]", "(2,)", counted<float>(6));
    EXPECT_EQ(kernel_gets<float>(points, pointer_to_components(f32, 3)),
              (std::vector<float>{0, 1, 2, 0, 3, 4, 5, 0}));
    EXPECT_EQ(kernel_gets<float>(points, pointer_to_components(f32)), counted<float>(6));
    EXPECT_TRUE(does_not_fit(points, pointer_to_components(f32, 4), {}, {"no field at byte 12"}));

    const parameter point = pointer_with({f32, 12}, {{"at", 0, f32, 3}});
    EXPECT_EQ(kernel_gets<float>(npy_bytes("|u1", "(24,)", counted<float>(6)), point), counted<float>(6));
    EXPECT_TRUE(
        does_not_fit(npy_bytes("|u1", "(8, 3)", counted<float>(6)), point, {}, {"uchar", "--convert"}));
    EXPECT_TRUE(does_not_fit(npy_bytes("|u1", "(16,)", counted<float>(4)), pointer_to_components(f32, 4), {},
                             {"uchar"}));
}

TEST_F(command, a_float3_pointer_takes_and_gives_threes_under_every_declaration) {
    folder.write("x.npy", npy_bytes("<f4", "(12, 3)", counted<float>(36)));
    const std::string call = "turn --global 12 --local 2 --weights 1,1,1 --in x=x.npy --out y=y.npy ";
    for (const char* split : {"--split x --halo x=1 --split y", "--split x=3 --halo x=1,0 --split y=3",
                              "--split-by-group x=6 --halo x=2 --split-by-group y=1,6"}) {
        EXPECT_EQ(shell("yoke run k.cl --kernel " + call + split, {"YOKE_ZERO_COPY=off"}).err, "");
        EXPECT_EQ(folder.read("y.npy"), npy_bytes("<f4", "(12, 3)", turned(12))) << split;
    }
    run(call + "--in y=x.npy --accumulate y");
    EXPECT_EQ(folder.read("y.npy"), npy_bytes("<f4", "(12, 3)", turned(12, 1)));
    EXPECT_TRUE(fails("yoke run k.cl --kernel " + call + "--split y=4", 2, {"'y'", "3 in place of 4"}));
    EXPECT_TRUE(fails("yoke run k.cl --kernel " + call + "--split y=5", 2, {"'y'", "multiple of 3"}));
}

TEST_F(command, a_float3_pointer_takes_and_gives_fours_if_the_shape_has_them) {
    run("turn --global 6 --local 2 --in x=x.npy --out y=y.npy --shape y=6,4 --split y=4");
    const std::vector<float> y = values_in<float>(folder.read("y.npy").substr(128));
    ASSERT_EQ(y.size(), 24U);
    EXPECT_EQ(std::vector(&y[4], &y[7]), (std::vector<float>{6, 105, 204}));
}

TEST_F(command, numpys_default_types_are_converted_on_request) {
    folder.write("doubles.npy", fixture("f8.npy"));
    folder.write("longs.npy", fixture("i8.big_fortran.npy"));
    const std::string call =
        "scale --global 24 --local 2 --arg a=0 --in x=doubles.npy --in y=longs.npy --out y=y.npy";
    EXPECT_TRUE(fails("yoke run k.cl --kernel " + call, 2, {"'x'", "--convert x"}));
    run(call + " --convert x --convert y --split x --split y");
    EXPECT_EQ(folder.read("y.npy"), fixture("f4.npy"));
}

/// The six records of the fixtures, as the kernel `age` leaves them.
void expect_aged_particles(const std::string& file, float step) {
    const std::string data = file.substr(file.size() - 6 * 64);
    for (int n = 0; n < 6; ++n) {
        const std::string one = data.substr(64 * n, 64);
        EXPECT_EQ(values_in<float>(one)[2],
                  static_cast<float>(20 * n + 2) + step * static_cast<float>(20 * n + 6));
        EXPECT_EQ(values_in<int>(one)[11], 60 * n + 11 + 8);
    }
}

TEST_F(command, records_run_and_stay_records_and_so_do_their_bytes) {
    const std::string plain = fixture("particles.npy");
    const std::size_t header = plain.size() - 6 * 64;
    folder.write("records.npy", fixture("particles.big_fortran.npy"));
    folder.write("bytes.npy", npy_bytes("|u1", "(2, 192)", plain.substr(header)));
    folder.write("step.npy", fixture("zero_d.npy"));
    const std::string call =
        "age --global 6 --local 1 --weights 1,1,1 --in step_size=step.npy --out all=y.npy --in all=";
    for (const char* input : {"bytes.npy", "bytes.npy --split all=64", "records.npy --split all=1"}) {
        run(call + input);
        expect_aged_particles(folder.read("y.npy"), 2.5);
    }
    EXPECT_EQ(folder.read("y.npy").substr(0, header), plain.substr(0, header));
}

TEST_F(command, records_of_another_layout_are_converted_there_and_back_on_request) {
    const std::string packed = fixture("packed_particles.npy");
    folder.write("packed.npy", packed);
    folder.write("step.npy", fixture("zero_d.npy"));
    const std::string call =
        "age --global 6 --local 1 --in step_size=step.npy --in all=packed.npy --out all=y.npy --split all";
    EXPECT_TRUE(fails("yoke run k.cl --kernel " + call, 2, {"'kind' (uchar at byte 0)", "--convert all"}));
    run(call + " --convert all");
    const std::string last = folder.read("y.npy").substr(packed.size() - 13 * 8);
    EXPECT_EQ(values_in<double>(last).at(1), 102 + 2.5 * 106);
    EXPECT_EQ(values_in<std::int64_t>(last).at(10), 111 + 100 + 108);
    EXPECT_EQ(values_in<std::int64_t>(last).at(12), 100);
}

TEST_F(command, a_buffer_may_be_null) {
    folder.write("records.npy", fixture("particles.npy"));
    const std::string call = "age --global 6 --local 1 --in all=records.npy --out all=y.npy --split all";
    run(call + " --null step_size");
    expect_aged_particles(folder.read("y.npy"), 1);
    EXPECT_TRUE(fails("yoke run k.cl --kernel " + call, 2, {"missing", "--null step_size"}));
    EXPECT_TRUE(fails("yoke run k.cl --kernel " + call + " --null all", 2, {"no other flag"}));
}

TEST_F(command, a_byte_pointer_takes_floats_which_are_split_and_summed_as_floats) {
    std::vector<float> tripled = counted<float>(24);
    for (float& each : tripled) each *= 3;
    for (const char* declaration : {"--split y", "--accumulate y"}) {
        run(std::string("twice --global 24 --local 2 --weights 1,1,1 --in x=x.npy --split x=1 --in y=x.npy "
                        "--out y=y.npy ") +
            declaration);
        EXPECT_EQ(folder.read("y.npy"), npy_bytes("<f4", "(2, 3, 4)", tripled)) << declaration;
    }
}

} // namespace
} // namespace yoke::test
