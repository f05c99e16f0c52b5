#include "compile/device_rig.hpp"
#include "compile/includes.hpp"
#include "compile/kernel_state.hpp"
#include "ocl/workarounds/log_lines.hpp"
#include "support/expect.hpp"
#include "support/scratch_folder.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <unordered_map>

namespace yoke::test {
namespace {

const std::string writes_value = "kernel void k(global long* out) { out[get_global_id(0)] = VALUE; }\n";

/// A scratch folder whose main.cl is `head` and then a kernel that writes VALUE.
struct includes : testing::Test {
    source main_file(const std::string& head) const {
        return source::from_file(folder.write("main.cl", head + '\n' + writes_value));
    }

    static cl_long value_of(const source& text) { return best_rig().first_value(text); }

    static testing::AssertionResult fails_to_build(const source& text,
                                                   std::initializer_list<std::string_view> words) {
        return throws<build_error>([&] { best_rig().build(kernel(text, "k")); }, words);
    }

    static testing::AssertionResult is_refused(const source& text,
                                               std::initializer_list<std::string_view> words) {
        return throws<argument_error>([&] { kernel(text, "k").name(); }, words);
    }

    scratch_folder folder;
};

TEST(source, kernels_are_equal_if_all_that_a_compiler_sees_is) {
    const source text = source::from_string(writes_value);
    const kernel first(text.define("VALUE", 1), "k");
    std::unordered_map<kernel, int, detail::kernel_hasher> known{{first, 7}};
    EXPECT_EQ(known.at(kernel(source::from_string(writes_value).options("-D VALUE"), "k")), 7);
    EXPECT_EQ(first, kernel(text.define("VALUE", 2).define("VALUE", "1"), "k"));
    for (const kernel& other :
         {kernel(text.define("VALUE", 2), "k"), kernel(text.define("VALUE", 1), "j"),
          kernel(text.define("VALUE", 1).options("-cl-mad-enable"), "k"), kernel(text, "k")}) {
        EXPECT_NE(first, other);
        EXPECT_NE(detail::state_of(first).hash, detail::state_of(other).hash);
    }
}

TEST(source, what_is_no_kernel_text_is_refused_with_its_cause) {
    const scratch_folder folder;
    const auto refuses = [](const std::string& path, std::initializer_list<std::string_view> words) {
        return throws<argument_error>([&] { source::from_file(path); }, words);
    };
    EXPECT_TRUE(refuses(folder.path("none.cl"), {"none.cl", "No such file"}));
    EXPECT_TRUE(refuses(folder.path(), {"Is a directory"}));
    EXPECT_TRUE(refuses(folder.write("wide.cl", std::string_view("\xFF\xFEk\0", 4)), {"UTF-16", "UTF-8"}));
    EXPECT_TRUE(refuses(folder.write("data.cl", std::string_view("ab\0c", 4)), {"byte 2 is zero"}));
    std::filesystem::resize_file(folder.write("huge.cl", ""), std::size_t{1} << 36U);
    EXPECT_TRUE(refuses(folder.path("huge.cl"), {"huge.cl", "16.0 MiB"}));
    EXPECT_TRUE(
        throws<argument_error>([] { kernel(source::from_string(""), "a b").name(); }, {"a b", "identifier"}));
}

TEST(source, the_way_a_file_was_saved_makes_no_difference) {
    const auto text_of = [](std::string_view text) {
        return detail::state_of(kernel(source::from_string(text), "k")).text;
    };
    const std::string clean = "#define VALUE 40 + \\\n 2 // déjà vu\n" + writes_value;
    const std::string saved = "\xEF\xBB\xBF#define VALUE 40 + \\\r\n 2 // déjà vu\r\n" +
                              writes_value.substr(0, writes_value.size() - 1);
    EXPECT_EQ(text_of(saved), text_of(clean));
    EXPECT_EQ(text_of("a\rb\r"), text_of("a\nb\n"));
    EXPECT_EQ(text_of(std::string_view("a\n\0", 3)), text_of("a\n"));
    EXPECT_EQ(best_rig().first_value(source::from_string(saved + " // Latin-1: \xE9t\xE9 \\")), 42);
}

TEST(source, defines_stay_text) {
    const source text = source::from_string(writes_value)
                            .define("WORDS", "\"a -DEVIL b\" // -cl-bad")
                            .define("UNUSED", "1\n#error injected\n'")
                            .define("TWICE(x)", "(2 * /* a\nb */ \\\n (x)) // twice\n + 1")
                            .options("-DVALUE=\"sizeof(WORDS) + TWICE(d) + EVIL\" -D d=100 -cl-mad-enable")
                            .define("EVIL", 0);
    EXPECT_EQ(best_rig().first_value(text), 11 + 201);
}

TEST(source, bad_defines_and_options_are_refused) {
    const source text = source::from_string("");
    for (const char* name : {"", "1a", "A B", "A=1", "A\n#error", "F(", "F(x) 1", "F(x\n)", "defined"})
        EXPECT_TRUE(throws<argument_error>([&] { return text.define(name); }, {"name of a define"})) << name;
    for (const char* value : {"1 /* open", "1 \\", "1 \\ \n", "?\?/", "'\n' /*", "\"a\\"})
        EXPECT_TRUE(throws<argument_error>([&] { return text.define("A", value); }, {"define A"})) << value;
    for (const char* words : {"-include file.h", "-D", "-DA=\"1", "\"-a b\""})
        EXPECT_TRUE(throws<argument_error>([&] { return text.options(words); }, {"compiler option"}))
            << words;
    EXPECT_TRUE(throws<build_error>(
        [&] { best_rig().build(kernel(text.options("-cl-no-such-option"), "k")); }, {"-cl-no-such-option"}));
}

TEST_F(includes, an_error_names_the_users_file_and_line) {
    folder.write("fine.h", "#pragma once\nint fine;\n#error never\n");
    folder.write("dé jà/bad.h",
                 "\xEF\xBB\xBF#pragma once\r\n#define A \\\r\n 1\r\nconstant int a = first_slip;");
    const source text = main_file("#if 0\n#include \"fine.h\"\n#endif\nconstant int b = second_slip;\n"
                                  "#include /* two\nlines */ \"dé jà/bad.h\"\nconstant int c = third_slip;\n"
                                  "#line 100 \"made.in\"\n#include \"dé jà/bad.h\"")
                            .define("UNRELATED");
    try {
        best_rig().build(kernel(text, "k"));
        FAIL() << "it compiled";
    } catch (const build_error& failure) {
        // The last column is that of VALUE in the text as it was written.
        EXPECT_TRUE(mentions(failure.what(), {"main.cl:4:", "bad.h:4:", "main.cl:7:", "made.in:101:59"}));
        EXPECT_EQ(std::string_view(failure.what()).find("yoke_"), std::string_view::npos) << failure.what();
    }
}

TEST(source, places_get_their_files_from_a_compiler_that_ignores_line_directives) {
    const std::string text =
        "prelude\n#line 1 \"a \\\"b\\\".cl\"\none\ntwo\n # line 40\nforty\n#line 7 \"c.h\"\nseven";
    EXPECT_EQ(detail::with_named_places(
                  "<kernel>:1:2: p\n<kernel>:4:1: t\n<kernel>:6:3: f <kernel>:8:9 <kernel>:", text),
              "<kernel>:1:2: p\na \"b\".cl:2:1: t\na \"b\".cl:40:3: f c.h:7:9 <kernel>:");
}

TEST_F(includes, are_found_where_a_preprocessor_looks) {
    folder.write("my kernels/a.h", "#include \"sub/b.h\"\n#define A 1\n");
    folder.write("my kernels/sub/b.h", "#include \"c.h\"\n");
    folder.write("my kernels/sub/c.h", "#define C 20\n");
    folder.write("c.h", "#error a quoted name is looked for beside the file that has it\n");
    folder.write("données/d.h", "#define D 300");
    folder.write("d.h", "#error a name in angle brackets is not\n");
    folder.write("données/a.h", "#error the first folder wins\n");
    folder.write("e.h", "#define E 4000 // goes on \\");
    const source text = main_file(fmt::format(R"(
#include "a.h"
  # include<d.h> // a comment
#include "{}"
/*
#include "in a comment.h"
*/
constant char in_a_string[] = "\
#include <string.h>";
#if __has_include("e.h") && !__has_include(<e.h>)
#define VALUE (A + C + D + E)
#endif)",
                                              folder.path("e.h")));
    EXPECT_EQ(
        value_of(
            text.include_folder(folder.path("my kernels")).options("-I \"" + folder.path("données") + '"')),
        4321);
}

TEST_F(includes, a_changed_header_makes_another_kernel_however_the_include_is_spelt) {
    const std::string name = '"' + folder.path("my value.h") + '"';
    const std::string start = '"' + folder.path();
    const std::vector<std::string> spellings{"%:include " + name,
                                             "?\?=include " + name,
                                             "#inc\\\nlude " + name,
                                             "#inc\\ \t\nlu?\?/\nde " + name,
                                             "%\\\n:include " + name,
                                             "#include " + start + "/my \\\nval\\\nue.h\"",
                                             "/\\\n* a comment */ # /* and\n another *\\\n/ include " + name,
                                             "/* a comment *\\\n/\n#include " + name + "\n/* */",
                                             "#\xC2\xA0include\xE2\x80\x83" + name,
                                             "#warning see kernels/*.h\n#include " + name + "\n/* */",
                                             "%:define JOIN(a, b) a %:%: b\n#define NAME " + name +
                                                 "\n#include JOIN(NA, ME)"};
    std::string all = "enum { VALUE = 0\n";
    for (const std::string& spelling : spellings) {
        folder.write("my value.h", "+ 1");
        const kernel before(main_file(spelling), "k");
        folder.write("my value.h", "+ 2");
        EXPECT_NE(kernel(main_file(spelling), "k"), before) << spelling;
        all += spelling + '\n';
    }
    const auto lines = std::ranges::count(all, '\n');
    EXPECT_EQ(value_of(main_file(all + "+ 100 * __LINE__ + 10000 * sizeof(\"%:?\\\n?=\") };")),
              2 * std::ssize(spellings) + 100 * (lines + 1) + 60000);
}

TEST_F(includes, has_include_is_answered_from_the_include_folders_through_macros_too) {
    folder.write("lib/here.h", "");
    const source text = main_file(R"(
#ifdef __has_include
#define HAS(name) __has_include(name)
#else
#define HAS(name) 0
#endif
#define ALSO_HAS HAS
#ifdef OTHER
#define HEADER <gone.h>
#else
#define HEADER <here.h>
#endif
enum { VALUE = 0
#if HAS(<here.h>) && !HAS("gone.h")
+ 1
#endif
#if defined(__has_include) && __has_include(HEADER) && ALSO_HAS(HEADER)
+ 20
#endif
#if !defined(__has_include_next) && !defined(__has_embed)
+ 300
#endif
};)");
    EXPECT_EQ(value_of(text.include_folder(folder.path("lib"))), 321);
}

TEST_F(includes, other_ways_for_a_driver_to_read_a_file_are_refused) {
    const std::string name = '"' + folder.write("a.h", "1") + "\"\n";
    EXPECT_TRUE(fails_to_build(main_file("%:include_next " + name + "#im\\\nport " + name + "#embed " + name),
                               {"#include_next is not", "#import is not", "#embed is not"}));
    for (const char* option :
         {"-includea.h", "--include=a.h", "-imacrosa.h", "-isystem/usr", "-iquote.", "-Wp,-include,a.h"})
        EXPECT_TRUE(
            throws<argument_error>([&] { return main_file("").options(option); }, {option, "use -I"}));
}

TEST_F(includes, only_those_that_the_device_comes_to_must_be_sound) {
    folder.write("device.h", "#define VALUE 5\n");
    folder.write("open.h", "#if 1\n");
    folder.write("comment.h", "/* ");
    EXPECT_EQ(value_of(main_file(R"(
#if __OPENCL_VERSION__ >= 120
#include "device.h"
#else
It's all the same what stands here.
#include <stdio.h>
#include "open.h"
#include "comment.h"
#include "main.cl"
#include
#endif)")),
              5);
    EXPECT_TRUE(fails_to_build(
        main_file("\n#include \"gone.h\"\n#include \"open.h\"\n#include \"comment.h\""),
        {"main.cl:2:", "cannot find", "gone.h", "main.cl:3:", "do not match", "inside a comment"}));
}

TEST_F(includes, guards_and_pragma_once_work_in_mutual_inclusion) {
    folder.write("a.h", "#ifndef __A_H__\n#define __A_H__\n#include \"b.h\"\nenum { a = 1 };\n#endif\n");
    folder.write(
        "b.h",
        "#if !defined(B_H)\n#define B_H\n#include \"a.h\"\n#include \"c.h\"\nenum { b = 20 };\n#endif");
    folder.write(
        "c.h", "#pragma once\n#include \"./c.h\"\n#include \"a.h\"\n#include \"main.cl\"\nenum { c = 300 };");
    folder.write("late.h", "#pragma once\nenum { late = 4000 };");
    folder.write("term.h", "+ 10000");
    EXPECT_EQ(value_of(main_file(R"(#pragma once
#ifdef NOT_SET
#include "late.h"
#endif
#include "a.h"
#include "b.h"
#include "c.h"
#include "late.h"
#include "late.h"
enum { terms = 0
#include "term.h"
#include "term.h"
};
#define VALUE (a + b + c + late + terms))")),
              24321);
}

TEST_F(includes, a_guard_that_is_undefined_or_set_by_hand_is_honoured) {
    folder.write("term.h", "#ifndef TERM_H\n#define TERM_H\n+ 1\n#endif");
    folder.write("outer.h", "#ifndef OUTER_H\n#define OUTER_H\n#include \"inner.h\"\n+ 500\n#endif");
    folder.write("inner.h", "#ifndef INNER_H\n#define INNER_H\n+ 20\n#endif");
    EXPECT_EQ(value_of(main_file(
                  "enum { VALUE = 0\n#include \"term.h\"\n#include \"term.h\"\n#undef TERM_H\n"
                  "#include \"term.h\"\n#define OUTER_H\n#include \"outer.h\"\n#include \"inner.h\"\n};")),
              22);
}

TEST_F(includes, a_file_may_include_itself_as_a_template) {
    std::string text = "#ifdef N\n+ N\n#else\n";
    for (int n = 1; n <= 10; ++n) text += fmt::format("#define N {}\n#include \"self.h\"\n#undef N\n", n);
    folder.write("self.h", text + "#endif\n");
    folder.write("deep.h",
                 "+ 100\n#if __INCLUDE_AGAIN\n#undef __INCLUDE_AGAIN\n#include \"deep.h\"\n#endif\n");
    EXPECT_EQ(
        value_of(main_file(
            "#define __INCLUDE_AGAIN 1\nenum { VALUE = 0\n#include \"self.h\"\n#include \"deep.h\"\n};")),
        255);
}

TEST_F(includes, macros_may_name_them) {
    folder.write("one.h", "+ 1");
    folder.write("lib/real_float.h", "+ 20");
    folder.write("new.h", "+ 300");
    folder.write("old.h", "#error the wrong branch");
    const source text = main_file(R"(
#define QUOTE(...) #__VA_ARGS__
#define STRING(x) QUOTE(x)
#define PASTE(a, b) a ## b
#define JOIN PASTE
#define NAME(type) JOIN(real_, type)
#if __OPENCL_VERSION__ >= 120
#define HEADER "new.h"
#else
#define HEADER "old.h"
#endif
enum { VALUE = 0
#include GIVEN
#include STRING(lib/NAME(TYPE).h)
#include HEADER
#undef HEADER
#define HEADER <one.h>
#include HEADER
+ __LINE__ * 1000 };)");
    EXPECT_EQ(
        value_of(text.define("GIVEN", "\"one.h\"").define("TYPE", "float").include_folder(folder.path())),
        19322);
    EXPECT_TRUE(fails_to_build(text, {"main.cl:13:", "needs a file name, not 'GIVEN'", "lib/real_TYPE.h"}));
}

TEST_F(includes, a_web_of_guarded_headers_stays_small) {
    constexpr int headers = 40;
    for (int n = 0; n < headers; ++n) {
        std::string text =
            fmt::format("{}#ifndef H{}\n#define H{}\n", n % 2 == 0 ? "#pragma once\n" : "", n, n);
        for (int other = 0; other < headers; ++other) text += fmt::format("#include \"h{}.h\"\n", other);
        folder.write(fmt::format("h{}.h", n), text + "+ 1\n#endif\n");
    }
    const source text =
        main_file("enum { VALUE = 0\n#ifdef NOT_SET\n#include \"h0.h\"\n#endif\n#include \"h7.h\"\n};");
    EXPECT_LT(detail::state_of(kernel(text, "k")).text.size(), 2 * detail::mib);
    EXPECT_EQ(value_of(text), headers);
}

TEST_F(includes, past_a_limit_comes_a_refusal) {
    folder.write("a.h", "#include \"b.h\"\n#include \"b.h\"");
    folder.write("b.h", "#include \"a.h\"");
    EXPECT_TRUE(is_refused(main_file("#include \"a.h\""), {"a.h", "cycle", "include guard"}));
    EXPECT_TRUE(fails_to_build(main_file("#if 1\n#include \"a.h\"\n#endif"), {"b.h:1:", "cycle"}));

    for (int n = 0; n < 201; ++n)
        folder.write(fmt::format("{}.h", n), fmt::format("#include \"{}.h\"", n + 1));
    folder.write("201.h", "");
    EXPECT_NO_THROW(kernel(main_file("#include \"2.h\""), "k"));
    EXPECT_TRUE(is_refused(main_file("#include \"1.h\""), {"201.h", "depth of more than 200"}));

    for (int n = 0; n < 40; ++n)
        folder.write(fmt::format("{}.h", n), fmt::format("#include \"{0}.h\"\n#include \"{0}.h\"", n + 1));
    folder.write("40.h", "");
    EXPECT_TRUE(is_refused(main_file("#include \"0.h\""), {"20000 times"}));
    folder.write("40.h", "/*" + std::string(detail::mib, ' ') + "*/");
    EXPECT_TRUE(is_refused(main_file("#include \"0.h\""), {"32.0 MiB"}));

    std::string doubling = "#define M0 x\n";
    for (int n = 1; n <= 30; ++n) doubling += fmt::format("#define M{0} M{1} M{1}\n", n, n - 1);
    EXPECT_TRUE(is_refused(main_file(doubling + "#include M30"), {"line 32", "too long to follow"}));
}

} // namespace
} // namespace yoke::test
