/// The command's formats and files, without a device.
#include "cli/files/input_file.hpp"
#include "cli/run/numbers.hpp"
#include "cli/test_files.hpp"
#include "os/command/output_files.hpp"
#include "support/child_process.hpp"
#include "support/expect.hpp"
#include "yoke/base/error.hpp"

#include <array>
#include <cmath>
#include <filesystem>
#include <sys/resource.h>

namespace yoke::test {
namespace {

using namespace cli;
namespace fs = std::filesystem;

std::string as_written(const npy_array& array) {
    return npy_preamble(array.type, array.shape) + std::string(array.bytes.data(), array.bytes.size());
}

testing::AssertionResult npy_is_refused(const std::string& bytes,
                                        std::initializer_list<std::string_view> words) {
    const scratch_folder folder;
    return throws<argument_error>([&] { read_input(folder.write("a.npy", bytes)); }, words);
}

TEST(npy, every_form_that_numpy_writes_comes_back_as_numpys_plain_file) {
    std::size_t checked = 0;
    for (const fs::path& path : fs::directory_iterator(fixture_path(""))) {
        const std::string name = path.filename();
        if (!name.ends_with(".npy") || name.starts_with("refused_")) continue;
        EXPECT_EQ(as_written(read_input(path).array), fixture(name.substr(0, name.find('.')) + ".npy"))
            << name;
        ++checked;
    }
    EXPECT_EQ(checked, 39U);
}

TEST(npy, what_holds_no_numbers_is_refused_by_what_it_holds) {
    EXPECT_TRUE(npy_is_refused(fixture("refused_objects.npy"), {"Python objects"}));
    EXPECT_TRUE(npy_is_refused(fixture("refused_text.npy"), {"'<U3'"}));
    EXPECT_TRUE(npy_is_refused(fixture("refused_dates.npy"), {"'<M8[s]'"}));
    EXPECT_TRUE(npy_is_refused(npy_bytes("<f16", "()", ""), {"'<f16'", "astype"}));
    EXPECT_TRUE(npy_is_refused("PK\3\4 and so on", {"archive", "damaged"}));
    EXPECT_TRUE(npy_is_refused("1,2,3\n", {"not a .npy file"}));
}

TEST(npy, a_file_cut_at_any_byte_is_refused) {
    const std::string whole = fixture("f4.version_2.npy");
    EXPECT_TRUE(npy_is_refused("", {"empty"}));
    for (std::size_t size = 1; size < whole.size(); ++size)
        ASSERT_TRUE(npy_is_refused(whole.substr(0, size), {"cut short"})) << size;
}

TEST(npy, a_header_from_another_writer_may_be_spelled_freely) {
    const npy_header header =
        parse_npy_header("{\"shape\":(2L ,3L),\r\n\"fortran_order\" : True,\"descr\":\"=i2\"}");
    EXPECT_EQ(header.shape, (std::vector<std::size_t>{2, 3}));
    EXPECT_EQ(header.type.element, element_type_of<short>);
    EXPECT_TRUE(header.fortran_order);
    EXPECT_TRUE(header.swapped.empty());
}

TEST(npy, records_may_have_titles_any_names_text_and_arrays_of_arrays) {
    const std::string list =
        R"([(('title', "it's"), '>i2'), ('', '|V2'), ('a\'"b', ('<f4', (2,)), (3,)), ('s', '|S4')])";
    const npy_header header =
        parse_npy_header("{'descr': " + list + ", 'fortran_order': False, 'shape': ()}");
    using enum scalar_type;
    EXPECT_EQ(header.type.fields, (std::vector<element_member>{
                                      {"it's", 0, i16, 1}, {R"(a\'"b)", 4, f32, 6}, {"s", 28, opaque, 4}}));
    EXPECT_EQ(header.type.element.size, 32U);
    EXPECT_EQ(header.type.description(), std::string(list).replace(list.find('>'), 1, "<"));

    const scratch_folder folder;
    const npy_array latin1 =
        read_input(folder.write("a.npy", npy_bytes("[('\xe9', '|u1')]", "()", "x"))).array;
    EXPECT_EQ(latin1.type.fields.at(0).name, "é");
    EXPECT_EQ(read_input(folder.write("b.npy", as_written(latin1))).array.type.fields, latin1.type.fields);
}

TEST(npy, records_past_the_limits_or_with_objects_are_refused) {
    std::string deep = "'|u1'";
    for (int depth = 0; depth < 17; ++depth) deep.insert(0, "[('a', ").append(")]");
    EXPECT_TRUE(npy_is_refused(npy_bytes(deep, "()", "x"), {"nested", "16"}));
    EXPECT_TRUE(
        npy_is_refused(npy_bytes("[('a', [('b', '|u1')], (1000000000000,))]", "()", ""), {"65536 fields"}));
    EXPECT_TRUE(
        npy_is_refused(npy_bytes("[('a', '<f8', (4294967296, 4294967296))]", "()", ""), {"too large"}));
    EXPECT_TRUE(npy_is_refused(npy_bytes("[('a', '<f4'), ('b', '|O')]", "()", ""), {"field 'b'", "objects"}));
    EXPECT_TRUE(npy_is_refused(npy_bytes("[]", "(5,)", ""), {"no fields"}));
}

TEST(npy, a_damaged_header_is_refused_with_the_cause) {
    EXPECT_TRUE(npy_is_refused(npy_bytes("<f4", "(-1,)", ""), {"damaged", "a size"}));
    EXPECT_TRUE(npy_is_refused(npy_bytes("<f4", "(1 2)", ""), {"damaged", "',' or ')'"}));
    EXPECT_TRUE(npy_is_refused(npy_bytes("<f4", "(), 'shape': ()", ""), {"repeated key"}));
    EXPECT_TRUE(npy_is_refused(npy_bytes("<f4", "()} {", ""), {"its end"}));
    EXPECT_TRUE(npy_is_refused(std::string("\x93NUMPY\4\0", 8), {"version 4.0"}));
    EXPECT_TRUE(
        throws<argument_error>([] { parse_npy_header("{'descr': '<f4', 'shape': ()}"); }, {"fortran_order"}));
}

TEST(npy, claims_past_the_limits_are_refused_before_anything_is_allocated) {
    std::string ones;
    for (int axis = 0; axis < 65; ++axis) ones += "1,";
    EXPECT_TRUE(npy_is_refused(npy_bytes("|u1", "(" + ones + ")", "x"), {"65 dimensions", "64"}));
    EXPECT_TRUE(
        npy_is_refused(npy_bytes("<f4", "(1000000000000000000,)", "abcd"), {"4000000000000000000", "4 are"}));
    EXPECT_TRUE(npy_is_refused(npy_bytes("<f4", "(4294967296, 4294967296)", ""), {"too large"}));
    EXPECT_TRUE(npy_is_refused(std::string("\x93NUMPY\2\0\xff\xff\xff\xff", 12), {"4294967295", "1048576"}));
}

template <class T>
T value_of(std::string_view text, std::size_t components = 1, element_type element = element_type_of<T>) {
    return values_in<T>(
               parse_value(text, {.element = element, .members = {{"", 0, element.scalar, components}}}))
        .at(0);
}

TEST(values, integers_are_exact_to_the_ends_of_their_type_in_any_usual_spelling) {
    EXPECT_EQ(value_of<std::uint64_t>("18446744073709551615"), UINT64_MAX);
    EXPECT_EQ(value_of<std::int64_t>("-9223372036854775808"), INT64_MIN);
    EXPECT_EQ(value_of<std::int64_t>("9.007199254740993e15"), 9007199254740993);
    EXPECT_EQ(value_of<std::int8_t>("-128"), -128);
    for (const char* text : {"1000", " +1000 ", "01000", "1e3", "1E+3", "1000.00", "10000e-1", "0x3E8"})
        EXPECT_EQ(value_of<int>(text), 1000) << text;
    EXPECT_EQ(value_of<unsigned>("0.0"), 0U);
}

TEST(values, an_integer_that_would_change_is_refused_with_the_range) {
    for (const char* text :
         {"3000000000", "2.5", "1e-1", "1e10", "", "e3", "-e3", "12abc", "1 000", "nan", "+-1"})
        EXPECT_TRUE(throws<argument_error>([&] { value_of<int>(text); }, {text, "2147483647"})) << text;
    EXPECT_TRUE(throws<argument_error>([] { value_of<unsigned char>("-1"); }, {"from 0 to 255"}));
}

TEST(values, a_float_is_rounded_once) {
    // Just above the midpoint of two floats, by less than a double can hold.
    EXPECT_EQ(value_of<float>("1.0000000596046447753906250001"), std::nextafter(1.0F, 2.0F));
    EXPECT_EQ(value_of<float>("1.2345678f"), 1.2345678F);
    EXPECT_EQ(value_of<double>("0.1"), 0.1);
    EXPECT_EQ(value_of<float>("-inf"), -INFINITY);
    EXPECT_TRUE(std::isnan(value_of<float>("NaN")));
    EXPECT_TRUE(throws<argument_error>([] { value_of<float>("1e39"); }, {"range of float"}));
    EXPECT_TRUE(throws<argument_error>([] { value_of<float>("1,5"); }, {"1 number", "point"}));
}

TEST(values, a_half_gets_the_nearest_bits) {
    const auto bits = [](const char* text) {
        return value_of<std::uint16_t>(text, 1, {scalar_type::f16, 2});
    };
    const std::initializer_list<std::pair<const char*, int>> cases{
        {"1", 0x3c00},    {"-2", 0xc000}, {"0.1", 0x2e66},  {"65504", 0x7bff},
        {"6e-8", 0x0001}, {"-0", 0x8000}, {"2049", 0x6800}, {"inf", 0x7c00}};
    for (const auto& [text, expected] : cases) EXPECT_EQ(bits(text), expected) << text;
    EXPECT_TRUE(throws<argument_error>([&] { bits("65520"); }, {"range of half"}));
}

TEST(values, a_vector_takes_one_number_for_each_component) {
    using components = std::array<float, 4>;
    EXPECT_EQ(value_of<components>("1, 2,3,4", 4), (components{1, 2, 3, 4}));
    EXPECT_EQ(value_of<components>("1,2,3", 3), (components{1, 2, 3, 0}));
    EXPECT_TRUE(throws<argument_error>([] { value_of<components>("1,2,3", 4); }, {"4 numbers", "got 3"}));
}

TEST(outputs, replace_a_file_through_its_link_and_keep_its_permissions) {
    const scratch_folder folder;
    fs::permissions(folder.write("real", "old"), fs::perms::owner_all);
    fs::create_symlink("real", folder.path("link"));
    fs::create_symlink("new", folder.path("dangling"));
    write_all_or_none(
        {{check_output(folder.path("link")), "a", "b"}, {check_output(folder.path("dangling")), "c", "d"}});
    EXPECT_EQ(folder.read("real"), "ab");
    EXPECT_EQ(folder.read("new"), "cd");
    EXPECT_EQ(fs::status(folder.path("real")).permissions(), fs::perms::owner_all);
    EXPECT_EQ(names_in(folder), "dangling link new real");
}

TEST(outputs, are_taken_back_when_a_later_one_cannot_take_its_place) {
    const scratch_folder folder;
    const std::vector<output_file> files{{check_output(folder.write("first", "old")), "new", ""},
                                         {check_output(folder.path("second")), "new", ""},
                                         {check_output(folder.path("third")), "new", ""}};
    fs::create_directory(folder.path("third"));
    EXPECT_TRUE(throws<error>([&] { write_all_or_none(files); }, {"third"}));
    EXPECT_EQ(folder.read("first"), "old");
    EXPECT_EQ(names_in(folder), "first third");
}

TEST(outputs, none_appears_when_room_runs_out_in_the_last) {
    if (ran_in_child()) return;
    const scratch_folder folder;
    const rlimit room{1 << 20, 1 << 20};
    ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &room), 0);
    const std::string large(2 << 20, 'x');
    const std::vector<output_file> files{{check_output(folder.path("small")), "x", ""},
                                         {check_output(folder.write("large", "old")), "", large}};
    EXPECT_TRUE(throws<error>([&] { write_all_or_none(files); }, {"cannot write", "large"}));
    EXPECT_EQ(folder.read("large"), "old");
    EXPECT_EQ(names_in(folder), "large");
}

} // namespace
} // namespace yoke::test
